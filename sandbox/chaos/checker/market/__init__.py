"""The checks for a shop that sells for Stars and on the web."""
