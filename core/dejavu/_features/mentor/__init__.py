"""The mentor: a graph of which errors recur in the history, and what made them pass."""
