"""The one detector of credentials in text."""
