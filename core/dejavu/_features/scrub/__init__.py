"""Removing text from the agents' stores, and from dejavu's own."""
