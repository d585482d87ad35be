"""Finding the occurrences of an error from its text."""

from __future__ import annotations

import sqlite3

from dejavu._facts.failures.complaints import complaints_in, plain
from dejavu._facts.failures.signature import signature_of, telling_words
from dejavu._facts.fixes.guards import EDIT
from dejavu._features.mentor.occurrences import MistakeOccurrence, occurrences
from dejavu._features.mentor.scope import Scope
from dejavu._features.mentor.store import storable

#: How a known error matches: it is the same, it stands within the question, or the question is a part of it.
_SAME, _WITHIN, _PART = range(3)
#: Fewer telling words than this, found within a longer text, are chance.
_WITHIN_WORDS = 3
_PLAIN_LINES = 5


def matching(connection: sqlite3.Connection, scope: Scope, error: str) -> list[MistakeOccurrence]:
    """The occurrences of an error, which may be one line, a part of one, or a whole output. The closest come first."""
    closeness: dict[int, tuple[int, int, int]] = {}
    wanted_words: dict[int, list[str]] = {}
    is_one_line = "\n" not in error.strip()
    for at, wanted in enumerate(_signatures(storable(error))):
        words = telling_words(wanted)
        if not words and len(wanted.split()) < _WITHIN_WORDS:
            continue
        # Whatever matches shares one of the question's words.
        clues = sorted(set(words), key=len)[-8:] or [wanted]
        query = f"SELECT rowid, signatures FROM occurrences WHERE {' OR '.join(['instr(signatures, ?)'] * len(clues))}"
        for row, signatures in connection.execute(query, clues):
            for line, known in enumerate(signatures.split("\n")):
                how = _match(wanted, known, may_be_part=bool(words) and is_one_line)
                if how is not None and (row not in closeness or (how, at, line) < closeness[row]):
                    closeness[row] = (how, at, line)
                    wanted_words[row] = words
    condition, values = scope.condition("o.time")
    found = occurrences(connection, f"o.rowid IN ({','.join(map(str, closeness))}) AND {condition}", values)
    if any(closeness[seen.row][0] != _PART for seen in found):
        found = [seen for seen in found if closeness[seen.row][0] != _PART]
    found = [_for_later_line(seen, wanted_words[seen.row]) if closeness[seen.row][2] else seen for seen in found]
    return sorted(found, key=lambda seen: closeness[seen.row])


def _for_later_line(seen: MistakeOccurrence, words: list[str]) -> MistakeOccurrence:
    """The recorded edits are those for an output's first error, which need not be the one that was asked about."""
    steps = seen.stored_steps.casefold()
    if not steps.startswith(EDIT) or any(word in steps.partition(": ")[2] for word in words[-1:]):
        return seen
    return seen._replace(stored_steps="", has_own_fix=False)


def _signatures(error: str) -> list[str]:
    lines = [line for line in error.split("\n") if line.strip()]
    if len(lines) > 1 or "\x1b" in error:
        text = plain(error)
        found = complaints_in(text)
        # A test's name and a closing "FAILED" are shared by errors that have nothing else in common.
        causes = [complaint.line for complaint in found if complaint.is_cause]
        lines = causes or [complaint.line for complaint in found[:1]] or text.strip().split("\n")[-_PLAIN_LINES:]
    return list(dict.fromkeys(filter(None, map(signature_of, lines))))


def _match(wanted: str, known: str, may_be_part: bool) -> int | None:
    if wanted == known:
        return _SAME
    if f" {known} " in f" {wanted} " and (f" {wanted}".endswith(f" {known}") or not known.endswith(">")):
        is_telling = len(telling_words(known)) >= _WITHIN_WORDS - wanted.endswith(known)
        return _WITHIN if is_telling else None
    return _PART if may_be_part and f" {wanted} " in f" {known} " else None
