"""A shop that sells for Stars and on the web, with a cast of its own."""
