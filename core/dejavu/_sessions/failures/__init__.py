"""Whether a shell command went wrong, and how. The overview and the mentor both ask."""
