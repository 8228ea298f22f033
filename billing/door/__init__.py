"""Chats and seats: who belongs where, and what Telegram has confirmed."""
