"""Opt-in copies of sessions that outlive their agent's clean-up. docs/archive.md describes the format."""
