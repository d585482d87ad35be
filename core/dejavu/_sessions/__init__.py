"""One session at a time: naming it, loading its events, its card, its marks, and resuming it."""
