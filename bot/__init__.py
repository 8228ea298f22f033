"""The process: its commands, settings, web server and scheduler, and the Telegram side of billing's ports."""
