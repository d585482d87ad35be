"""Text: matching it, measuring it, and making it safe to show."""
