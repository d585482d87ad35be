"""Another program's SQLite database: whether it changed, and which tables and columns it has."""

from __future__ import annotations

import os

from dejavu._base.disk import stamp_files
from dejavu._base.errors import UnreadableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


def stamp_database(path: str) -> int:
    """Writes land in the WAL first. An empty one is ignored, since merely reading can create it."""
    try:
        has_log = os.path.getsize(path + "-wal") > 0
    except OSError:
        has_log = False
    return stamp_files(path, path + "-wal") if has_log else stamp_files(path)


def columns(database: sqlite3.Connection, table: str) -> set[str]:
    """A table's columns; none if there is no such table. Do not change the result."""
    known: dict[str, set[str]] = getattr(database, "known_columns", {})  # A `ReadOnlyDatabase` remembers them.
    if table not in known:
        known[table] = {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))}
    return known[table]


def selection(present: set[str], *wanted: str) -> str:
    """A select list with NULL for each column that this version of the agent lacks."""
    return ", ".join(name if name in present else "NULL" for name in wanted)


def require_columns(database: sqlite3.Connection, table: str, *needed: str) -> set[str]:
    """A table's columns. Raises `UnreadableError` unless the needed ones are among them."""
    present = columns(database, table)
    missing = [name for name in needed if name not in present]
    if missing:
        what = f"table {table} has no column {missing[0]}" if present else f"there is no table {table}"
        raise UnreadableError(f"unknown layout: {what}")
    return present
