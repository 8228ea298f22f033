"""Notices to buyers and alerts to creators: queued with the change that causes them, and sent afterwards."""
