"""The literal before and after of a change, cut to what a person can check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dejavu._base.text.units import centred, shorten

REMOVED = "-"
ADDED = "+"
KEPT = " "
SKIPPED = "…"
#: A plan keeps this many excerpts of a file, and counts the rest.
EXCERPTS_PER_FILE = 60
_LINES_PER_EXCERPT = 12
_LINE_CHARS = 400


class ChangePreview(NamedTuple):
    #: Such as "line 12" or "table part".
    place: str
    #: Each with its sign.
    lines: list[tuple[str, str]]


def excerpt(place: str, before: str, after: str, terms: Sequence[str]) -> ChangePreview:
    """An edit only takes lines out and puts a placeholder in, so no general diff is needed."""
    old = before.split("\n")
    new = after.split("\n") if after else []
    staying = set(new)
    known = set(old)
    removed = [at for at, line in enumerate(old) if line not in staying]
    shown = removed[:_LINES_PER_EXCERPT]
    around = sorted({near for at in shown for near in (at - 1, at, at + 1) if 0 <= near < len(old)})
    lines = [
        (REMOVED, centred(old[at], terms, _LINE_CHARS)[0]) if at in shown else (KEPT, shorten(old[at], _LINE_CHARS))
        for at in around
        if at in shown or (old[at] in staying and old[at].strip())
    ]
    if len(removed) > len(shown):
        lines.append((SKIPPED, f"and {len(removed) - len(shown):,} more lines"))
    return ChangePreview(place, lines + [(ADDED, shorten(line, _LINE_CHARS)) for line in new if line not in known])
