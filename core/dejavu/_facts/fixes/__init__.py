"""What mended a failure."""
