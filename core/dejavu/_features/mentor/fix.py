"""Has this error occurred before, and what made it pass?"""

from __future__ import annotations

import sqlite3

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Json
from dejavu._features.mentor.references import REFERENCE, References
from dejavu._features.mentor.store import GRAPH, MISTAKE, node_id, rows, storable
from dejavu._sessions.failures.signature import signature_of, telling_words

DEFAULT_LIMIT = 3
#: How a known error matches: it is the same, it stands within the question, or the question is a part of it.
_SAME, _WITHIN, _PART = range(3)
#: Fewer telling words than this, found within a longer text, are chance.
_WITHIN_WORDS = 3
_PLAIN_LINES = 5
_OCCURRENCES = f"""SELECT o.rowid, mistake, concept, o.description, o.failure_class, o.time, command, steps,
    passed_later, times, original, {REFERENCE}
    FROM occurrences o JOIN mistakes m ON m.key = mistake JOIN readings r ON r.key = session"""


def find_fixes(env: Environment, error: str, limit: int = DEFAULT_LIMIT) -> Json:
    """`fixes` are the times that it was made to pass, and `unfixed` the others; the closest and latest come first."""
    if not error.strip():
        raise DejavuError("give the error's text, such as its last line")
    with GRAPH.read(env) as connection:
        learned = connection.execute("SELECT learned FROM state").fetchone()[0]
        found = matching(connection, error)
    references = References(env)
    fixed = _distinct([row for row in found if row["steps"]], "steps")
    mended = {row["original"] for row in found if row["steps"]}
    unfixed = _distinct([row for row in found if row["original"] not in mended], "mistake")
    return {
        "seen": len({row["original"] for row in found}),
        "fixes": [_entry(row, references) for row in fixed[:limit]],
        "unfixed": [_entry(row, references) for row in unfixed[:limit]],
        "learned": learned or None,
    }


def matching(connection: sqlite3.Connection, error: str) -> list[Json]:
    """The occurrences of an error, which may be one line, a part of one, or a whole output."""
    closeness: dict[int, tuple[int, int, int]] = {}
    for at, wanted in enumerate(_signatures(storable(error))):
        words = telling_words(wanted)
        if not words and len(wanted.split()) < _WITHIN_WORDS:
            continue
        # Whatever matches shares one of the question's words.
        clues = sorted(set(words), key=len)[-8:] or [wanted]
        query = f"SELECT rowid, signatures FROM occurrences WHERE {' OR '.join(['instr(signatures, ?)'] * len(clues))}"
        for row, signatures in connection.execute(query, clues):
            for line, known in enumerate(signatures.split("\n")):
                if (how := _match(wanted, known, may_be_part=bool(words) and "\n" not in error.strip())) is not None:
                    closeness[row] = min(closeness.get(row, (how, at, line)), (how, at, line))
    closest = min(closeness.values(), default=(0,))[0]
    chosen = ",".join(str(row) for row, (how, _, _) in closeness.items() if (how == _PART) == (closest == _PART))
    found = rows(connection, f"{_OCCURRENCES} WHERE o.rowid IN ({chosen}) ORDER BY o.time DESC, o.rowid")
    return sorted(found, key=lambda row: closeness[row["rowid"]])


def _signatures(error: str) -> list[str]:
    lines = [line for line in error.split("\n") if line.strip()]
    if len(lines) > 1 or "\x1b" in error:
        from dejavu._sessions.failures.complaints import complaints_in, plain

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


def _distinct(found: list[Json], field: str) -> list[Json]:
    firsts: dict[str, Json] = {}
    for row in found:
        firsts.setdefault(row[field], row)
    return list(firsts.values())


def _entry(row: Json, references: References) -> Json:
    return {
        "id": node_id(MISTAKE, row["mistake"]),
        "error": row["description"],
        **references.resolve(row),
        "steps": row["steps"].split("\n") if row["steps"] else [],
        "resolved": row["steps"] is not None or row["passed_later"] is not None,
        "command": row["command"],
        "concept": row["concept"],
        "failure_class": row["failure_class"],
        "time": row["time"],
    }
