"""Keeping an installation sound: holds, outages, the audit, backups and pruning."""
