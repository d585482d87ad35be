"""Giving an agent its repository's history unasked."""
