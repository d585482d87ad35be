"""Reading one session: finding it by name, loading its events, and cutting views of it."""
