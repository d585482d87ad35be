"""Finding a session from a loose description of it."""
