"""From a line of code or a commit to the conversation that wrote it."""
