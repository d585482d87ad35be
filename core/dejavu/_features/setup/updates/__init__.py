"""Finding and installing newer releases of dejavu. Without a configured feed, nothing here makes a request."""
