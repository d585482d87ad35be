"""Curated Markdown notes: Claude Code's project memory and the agent wiki."""
