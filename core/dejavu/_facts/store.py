"""The tables of facts: opening them, and reading into them the sessions that are new or have changed."""

from __future__ import annotations

import _sqlite3 as sqlite3  # As in the index.
import os
from functools import partial

from dejavu import __version__
from dejavu._base.batches import in_batches
from dejavu._base.environment import Environment
from dejavu._base.files import open_private
from dejavu._base.model import Session
from dejavu._base.text.matching import text_key
from dejavu._facts import FACT_RULES
from dejavu._index.database import FORMAT_VERSION, TEMPORARY
from dejavu._index.derived import connect, session_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore
    from dejavu._facts.extract import Tables

READING = "Reading sessions"
#: Another release, or another reader, may read the same session differently.
_VERSION = text_key(f"{__version__} {FACT_RULES} {FORMAT_VERSION}") >> 33


def open_store(path: str) -> sqlite3.Connection:
    """Creates the file if need be. One of another version is emptied."""
    if path != TEMPORARY and not os.path.exists(path):
        os.close(open_private(path))
    connection = connect(path)
    try:
        if not _is_current(connection):
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if not _is_current(connection):  # Another process may have been first.
                    _create_tables(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _is_current(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA user_version").fetchone()[0] == _VERSION)


def _create_tables(connection: sqlite3.Connection) -> None:
    from dejavu._facts.rows import COLUMNS

    for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        connection.execute(f'DROP TABLE "{table}"')
    connection.execute("CREATE TABLE readings (session INTEGER PRIMARY KEY, stamp)")
    connection.execute("CREATE TABLE rates (model PRIMARY KEY, stamp, rates)")
    for table, columns in COLUMNS.items():
        connection.execute(f"CREATE TABLE {table} (session, {', '.join(columns)})")
        connection.execute(f"CREATE INDEX {table}_by_session ON {table} (session)")
    deletions = "".join(f"DELETE FROM {table} WHERE session = old.session;" for table in COLUMNS)
    connection.execute(f"CREATE TRIGGER forgotten AFTER DELETE ON readings BEGIN {deletions} END")
    connection.execute(f"PRAGMA user_version = {_VERSION}")


def is_fresh(connection: sqlite3.Connection, session: Session) -> bool:
    query = "SELECT 1 FROM readings WHERE session = ? AND stamp = ?"
    return bool(connection.execute(query, (session_key(session.locator), session.stamp)).fetchone())


def read_sessions(
    env: Environment, connection: sqlite3.Connection, sessions: list[Session], redact: bool
) -> list[SkippedStore]:
    """Each batch is one transaction, so an interruption costs little. Returns those that could not be read."""
    skipped = []
    extract = partial(_extract, redact=redact)
    for batch, results in in_batches(env, READING, extract, sessions, lambda session: session.size):
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for session, result in zip(batch, results, strict=True):
                if isinstance(result, str):
                    skipped.append(session.store.problem(result, session.locator))
                else:
                    _write(connection, session, result)
    return sorted(skipped, key=lambda problem: problem["path"])


def _extract(sessions: list[Session], redact: bool) -> list[Tables | str]:
    from dejavu._facts.extract import extract_all  # The rules are slow to import, and mostly nothing is new.

    return extract_all(sessions, redact)


def _write(connection: sqlite3.Connection, session: Session, tables: Tables) -> None:
    key = session_key(session.locator)
    connection.execute("DELETE FROM readings WHERE session = ?", (key,))
    connection.execute("INSERT INTO readings VALUES (?, ?)", (key, session.stamp))
    for table, rows in tables.items():
        connection.executemany(f"INSERT INTO {table} VALUES (?{', ?' * len(rows[0])})", [(key, *row) for row in rows])
