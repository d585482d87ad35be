"""The cache of what the stores hold: one SQLite file of sessions and blocks of their text."""
