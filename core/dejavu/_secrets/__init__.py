"""Finding credentials in text and in the whole history."""
