"""Carrying work on from an earlier session: choosing it, quoting enough of it, and continuing it."""
