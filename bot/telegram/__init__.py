"""The Telegram side of billing's ports, and the way updates come in."""
