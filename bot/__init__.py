"""The process: its command line, its settings, and the wiring between billing, the chat and the pages."""
