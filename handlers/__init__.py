"""What the bot says and does in a chat."""
