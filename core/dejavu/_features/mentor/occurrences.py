"""The times that errors occurred, as the graph holds them."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from dejavu._facts.fixes.cures import common_fix, usable_steps
from dejavu._features.mentor.references import EventReference
from dejavu._features.mentor.scope import Scope


class MistakeOccurrence(NamedTuple):
    """One occurrence of a Mistake."""

    row: int
    mistake: str
    concept: str
    description: str
    signature: str
    failure_class: str
    time: str
    command: str
    resolved: bool
    #: Equal in a fork that copied it.
    original: str
    folder: str
    #: One a line: its own fix, else that of an error with the same cause.
    stored_steps: str
    has_own_fix: bool
    where: EventReference


_SELECT = """SELECT o.rowid, mistake, concept, o.description, signature, o.failure_class, o.time, command,
    steps IS NOT NULL OR passed_later IS NOT NULL, original, folder, coalesce(nullif(steps, ''), shared_steps, ''),
    coalesce(steps, '') != '', session, position, call_id, event, source, store, locator, stamp, rules
    FROM occurrences o JOIN mistakes m ON m.key = mistake JOIN sessions s ON s.key = session
    JOIN readings r ON r.key = session"""
_OWN_COLUMNS = len(MistakeOccurrence._fields) - 1
#: The fixes of this many of the latest occurrences are compared.
_COMPARED = 50


def occurrences(
    connection: sqlite3.Connection, condition: str, values: Sequence[object] = ()
) -> list[MistakeOccurrence]:
    """The latest first, and without the copies that forks made. The demo has none, for it has no transcripts."""
    originals: dict[str, MistakeOccurrence] = {}
    for row in connection.execute(f"{_SELECT} WHERE {condition} ORDER BY o.time DESC, session, o.rowid DESC", values):
        seen = MistakeOccurrence._make((*row[:_OWN_COLUMNS], EventReference._make(row[_OWN_COLUMNS:])))
        known = originals.get(seen.original)
        if known is None or (seen.has_own_fix, seen.resolved) > (known.has_own_fix, known.resolved):
            originals[seen.original] = seen
    return list(originals.values())


def within(scope: Scope, found: list[MistakeOccurrence]) -> list[MistakeOccurrence]:
    """Without the fixes that may have been lent by another project."""
    if scope.trusts_shared_fixes:
        return found
    return [seen if seen.has_own_fix else seen._replace(stored_steps="") for seen in found]


def best_fix(found: Sequence[MistakeOccurrence]) -> tuple[MistakeOccurrence, list[str]]:
    """The occurrence that stands for these, and what their fixes have in common; without any, the first."""
    mended = [seen for seen in found if seen.has_own_fix] or [seen for seen in found if seen.stored_steps]
    fixes = [(seen, steps) for seen in mended[:_COMPARED] if (steps := usable_steps(seen.stored_steps))]
    if not fixes:
        return found[0], []
    best, steps = common_fix([steps for _, steps in fixes])
    return fixes[best][0], steps


def shown_occurrence(connection: sqlite3.Connection, mistake: str) -> tuple[MistakeOccurrence, list[str]] | None:
    """The occurrence that stands for a Mistake, with its fix. None in the demo."""
    found = occurrences(connection, "mistake = ?", [mistake])
    return best_fix(found) if found else None
