"""One package for each agent."""
