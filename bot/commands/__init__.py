"""Commands that are more than a few lines. Like `bot.cli`, each imports what it needs only when it runs."""
