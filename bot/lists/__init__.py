"""A list of members, in the terminal."""
