"""Whether a shell command went wrong, how, and whether it passed later."""
