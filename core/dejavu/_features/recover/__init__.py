"""`recover`, `diff` and `commands`: getting back what an agent changed or threw away."""
