"""`doorkeep init`."""
