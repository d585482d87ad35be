"""`secrets`: the credentials that have leaked into the history."""
