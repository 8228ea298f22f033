"""Selling on the web, to someone whose Telegram account we learn only after they have paid."""
