"""The `archive` verbs: opt-in copies of sessions that outlive their agent's clean-up."""
