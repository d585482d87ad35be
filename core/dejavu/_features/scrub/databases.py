"""Writing to an agent's SQLite database so that nothing of the old text stays in it."""

from __future__ import annotations

import hashlib
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns
from dejavu._base.text.quoting import file_uri
from dejavu._features.scrub.sweep import quoted

BUSY_SECONDS = 10
#: Columns that name a row, with their values.
RowKey = Mapping[str, Any]


@contextmanager
def writing(path: str) -> Iterator[sqlite3.Connection]:
    """A transaction that is rolled back unless the caller commits it."""
    with closing(_connect(path)) as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("BEGIN IMMEDIATE")
        yield database


def _connect(path: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{file_uri(path)}?mode=rw", timeout=BUSY_SECONDS, isolation_level=None, uri=True)


def snapshot(path: str, copy: str) -> None:
    """Copy a database, with what its log holds, into an empty file."""
    with ReadOnlyDatabase(path) as database, closing(_connect(copy)) as target:
        target.execute("PRAGMA journal_mode = OFF")
        database.backup(target)
        target.execute("PRAGMA journal_mode = DELETE")  # Or reading the copy would leave files beside it.


def clear_leftovers(path: str, rebuild: bool) -> bool:
    """Empty the log, after writing the file anew without its free space if asked. False if a reader was in the way."""
    with closing(_connect(path)) as database:
        if rebuild:
            database.execute("VACUUM")
        return not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def key_columns(database: sqlite3.Connection, table: str) -> list[str]:
    """The primary key where there is one, since row numbers are used again."""
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    return [name for (name,) in database.execute(query, (table,))] or ["rowid"]


def selected(names: Iterable[str]) -> str:
    """As bytes, so that text which is not valid UTF-8 comes back as it is."""
    return ", ".join(f"CAST({quoted(name)} AS BLOB)" for name in names)


def _where(key: RowKey) -> str:
    return " AND ".join(f"{quoted(name)} = ?" for name in key)


def read_cells(database: sqlite3.Connection, table: str, key: RowKey, names: Sequence[str]) -> list[bytes | None]:
    """Empty if the row is gone."""
    query = f"SELECT {selected(names)} FROM {quoted(table)} WHERE {_where(key)}"
    return list(database.execute(query, list(key.values())).fetchone() or ())


def write_cells(database: sqlite3.Connection, table: str, key: RowKey, cells: Mapping[str, bytes | None]) -> None:
    """Each keeps its type, text or blob."""
    settings = ", ".join(
        f"{quoted(name)} = CASE typeof({quoted(name)}) WHEN 'blob' THEN ?{at} ELSE CAST(?{at} AS TEXT) END"
        for at, name in enumerate(cells, 1)
    )
    database.execute(f"UPDATE {quoted(table)} SET {settings} WHERE {_where(key)}", [*cells.values(), *key.values()])


def digest_of(cells: Iterable[bytes | None]) -> str:
    return hashlib.sha256(repr(list(cells)).encode()).hexdigest()


def evict(database: sqlite3.Connection, owner_columns: Mapping[str, str], owners: Iterable[str]) -> None:
    """Delete the owners' rows from each of the tables that the database has."""
    for table, column in owner_columns.items():
        if column in columns(database, table):
            database.executemany(
                f"DELETE FROM {quoted(table)} WHERE {quoted(column)} = ?", [(owner,) for owner in owners]
            )


def reindex(database: sqlite3.Connection, tables: Iterable[str]) -> None:
    """Build again each full-text index of these tables, which still has the old words."""
    virtual = database.execute("SELECT name, sql FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%fts%'").fetchall()
    for table in set(tables):
        for name, sql in virtual:
            if re.search(rf"""content\s*=\s*['"]?{re.escape(table)}\b""", sql):
                database.execute(f"INSERT INTO {quoted(name)} ({quoted(name)}) VALUES ('rebuild')")
