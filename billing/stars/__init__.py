"""Telegram Stars: a second source of facts for the same decision."""
