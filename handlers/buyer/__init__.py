"""What anyone can ask of the bot."""
