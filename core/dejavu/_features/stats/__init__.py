"""How much the agents were used: sessions, messages, tokens and disk."""
