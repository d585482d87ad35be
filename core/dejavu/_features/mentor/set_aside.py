"""Rows that left the graph for an exclusion and could not be learned again. No question reads them."""

from __future__ import annotations

import json
import sqlite3
from contextlib import suppress

from dejavu._features.mentor.settle import settle
from dejavu._features.mentor.store import drop_sessions, rows

#: Each comes after those that it refers to.
_TABLES = (
    "folders", "concepts", "skills", "sessions", "mistakes", "touched", "passes", "occurrences", "cited", "family",
    "related", "insights", "sayings", "readings",
)  # fmt: skip
_LEARNED_WITH_SESSION = ("touched", "passes", "occurrences", "sayings")


def set_aside(connection: sqlite3.Connection, keys: set[str]) -> None:
    """Drop the sessions, and keep every row that goes with them."""
    before = {table: rows(connection, f"SELECT rowid AS _row, * FROM {table}") for table in _TABLES}
    drop_sessions(connection, keys)
    settle(connection)
    for table, held in before.items():
        left = {row for (row,) in connection.execute(f"SELECT rowid FROM {table}")}
        gone = [(table, json.dumps(row)) for row in held if row.pop("_row") not in left]
        connection.executemany("INSERT INTO set_aside VALUES (?, ?)", gone)


def bring_back(connection: sqlite3.Connection) -> None:
    """A session that was learned again meanwhile stays as it is, and regains only its feedback."""
    saved = connection.execute("SELECT name, fields FROM set_aside ORDER BY rowid").fetchall()
    present = {key for (key,) in connection.execute("SELECT key FROM readings")}
    for table, text in sorted(saved, key=lambda pair: _TABLES.index(pair[0])):
        row = json.loads(text)
        if table in _LEARNED_WITH_SESSION and row["session"] in present:
            continue
        names = ", ".join(f'"{name}"' for name in row)
        with suppress(sqlite3.IntegrityError):  # It is there already, or what it refers to was forgotten.
            connection.execute(f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(row))})", [*row.values()])
        if table == "mistakes":
            rate = "UPDATE mistakes SET confidence = coalesce(confidence, ?) WHERE key = ?"
            connection.execute(rate, (row["confidence"], row["key"]))
    if saved:
        connection.execute("DELETE FROM set_aside")
        connection.execute("UPDATE readings SET rules = 0")  # They may have grown, or be screened differently.
        settle(connection)
