"""Who people are, and what is on record about each."""
