"""Writes invented sessions in the agents' own formats, for the demo.

`WRITERS` are never pointed at a user's home. `copying.py` writes there, and shares their layouts and records.
"""

from __future__ import annotations

from dejavu._sources.writers.claude import write_claude, write_claude_note
from dejavu._sources.writers.codex import write_codex
from dejavu._sources.writers.opencode import write_opencode
from dejavu._sources.writers.pi import write_pi

__all__ = ["WRITERS", "write_claude_note"]

#: By source. Each takes a home folder and a `Script`.
WRITERS = {"claude": write_claude, "codex": write_codex, "pi": write_pi, "opencode": write_opencode}
