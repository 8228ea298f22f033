"""`doorkeep import` and `doorkeep export`."""
