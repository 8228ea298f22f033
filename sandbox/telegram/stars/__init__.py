"""Selling for Telegram Stars."""
