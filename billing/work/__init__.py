"""Doing what is due: once at a time for each lane, and again after a failure."""
