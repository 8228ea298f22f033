"""What the bot shows: from billing's views to text and buttons."""
