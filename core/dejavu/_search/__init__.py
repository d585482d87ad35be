"""Questions about all sessions, answered from the index."""
