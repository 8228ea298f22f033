"""What only a creator can ask. Every handler here runs within the walls of whoever is asking."""
