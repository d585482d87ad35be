"""What each session did: read once into rows, which every feature asks."""

#: Raise it when the tables change, or when a rule finds something else in the same session.
FACT_RULES = 18
