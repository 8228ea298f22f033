"""Reading what people type, in any of our languages. A fault comes back as a value that has words of its own."""
