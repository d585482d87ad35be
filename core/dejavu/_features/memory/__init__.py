"""Curated Markdown notes: Claude Code's project memory and the agent wiki."""

#: Here, so that a command can look for the file without importing the store.
STORE_FILE_NAME = "vectors.sqlite"
