"""`doorkeep serve`: the process, its own routes, and what keeps it working."""
