"""Taking text out of the index for good: out of its rows, its free pages and its log."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing

from dejavu._base.environment import Environment
from dejavu._base.errors import IndexUnavailableError
from dejavu._base.model import Session, Store
from dejavu._base.text.matching import fold
from dejavu._index.blocks import STORED_CHANNELS
from dejavu._index.database import IndexErrors, Transaction, discard, open_index
from dejavu._index.lock import WriterLock
from dejavu._index.rows import SELECT_SESSIONS, delete_sessions, session_from
from dejavu._index.view import IndexView

_READERS_MILLISECONDS = 5000


def index_paths(env: Environment) -> list[str]:
    """The index in use, and the usual one if another was chosen."""
    usual = Environment({**env.variables, "HOME": env.home, "DEJAVU_INDEX_PATH": ""}, cwd=env.cwd).index_path
    return list(dict.fromkeys((env.index_path, usual)))


def purge_index(env: Environment, path: str, needles: Sequence[bytes], locators: Collection[str]) -> None:
    """Forget these sessions, their forks, and every session that holds a folded needle.

    The next refresh reads them again. An index that cannot be purged, for want of room or otherwise, is deleted.
    """
    if not os.path.exists(path):
        return
    try:
        with IndexErrors(path), closing(open_index(path)) as connection, WriterLock(path):
            _purge(env, connection, needles, set(locators))
    except IndexUnavailableError:
        with IndexErrors(path):
            discard(path)


def _purge(env: Environment, connection: sqlite3.Connection, needles: Sequence[bytes], locators: set[str]) -> None:
    connection.execute("PRAGMA secure_delete = ON")
    with Transaction(connection):
        delete_sessions(connection, _outdated(connection, needles, locators) | _holding(env, connection, needles))
        connection.execute("UPDATE stores SET stamp = NULL, labels_stamp = NULL")
    if not clear_free_pages(connection) or _holding(env, connection, needles):
        raise IndexUnavailableError("it still holds the text")


def clear_free_pages(connection: sqlite3.Connection) -> bool:
    """Earlier versions of a session lie there, and in the log. False if a reader kept the log from being emptied."""
    connection.execute("PRAGMA temp_store = FILE")
    connection.execute("VACUUM")
    connection.execute(f"PRAGMA busy_timeout = {_READERS_MILLISECONDS}")
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _holding(env: Environment, connection: sqlite3.Connection, needles: Sequence[bytes]) -> set[int]:
    """In any store, also those that this environment does not select."""
    view = IndexView(env, connection, [])
    return {hit[1] for channel in STORED_CHANNELS for hit in view.scan(channel, needles)} if needles else set()


def _outdated(connection: sqlite3.Connection, needles: Sequence[bytes], locators: set[str]) -> set[int]:
    """A fork can borrow its history from a file that changed, while its own stays as it is."""
    nowhere = Store("", "")
    sessions = [session_from(nowhere, row) for row in connection.execute(SELECT_SESSIONS)]
    rows = {session.row for session in sessions if session.locator in locators or _is_named_by(session, needles)}
    while True:
        ids = {name for session in sessions if session.row in rows for name in (session.id, session.origin)} - {""}
        related = {
            session.row for session in sessions if not ids.isdisjoint((session.id, session.origin, session.parent))
        }
        if related <= rows:
            return rows
        rows |= related


def _is_named_by(session: Session, needles: Sequence[bytes]) -> bool:
    texts = [fact for name in Session.FACTS if isinstance(fact := getattr(session, name), str)]
    facts = fold("\n".join([*texts, *session.credentials]))
    return any(needle in facts for needle in needles)
