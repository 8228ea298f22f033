"""`doorkeep audit`."""
