"""Whatever leaves the process."""
