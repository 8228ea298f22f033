"""Taking a backup, by hand or each day, and starting again from one."""
