"""A list of members from a spreadsheet: reading it, saying what it would change, and bringing it in."""
