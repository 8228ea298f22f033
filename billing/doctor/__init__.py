"""What the doctor finds, and what it reads from the records."""
