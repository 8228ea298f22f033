"""The process: its command line, its settings, and the wiring between billing, the chat and the pages.

`commands` reads each command's arguments, and a package does its work: `setup`, `serving`, `doctor`, `audit`,
`spreadsheets` or `backups`. `telegram`, `mail` and `redis` are adapters. The loose modules are what these share.
"""
