"""What only a platform has: creators joining, setting up and leaving, and the operators who oversee them."""
