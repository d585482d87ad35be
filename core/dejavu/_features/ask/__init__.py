"""Asking a language model about sessions."""
