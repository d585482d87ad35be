"""Sessions as rows of the index."""

from __future__ import annotations

from dejavu._base.model import Session
from dejavu._index.blocks import CHANNELS
from dejavu._index.database import restored, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable
    from typing import Any

    from dejavu._base.model import Store

SELECT_SESSIONS = f"SELECT store, row, stamp, locator, {', '.join(Session.FACTS)} FROM sessions"
_SAVE = f"REPLACE INTO sessions VALUES (?, ?, ?, ?, {', '.join('?' * len(Session.FACTS))})"


def session_from(store: Store, row: tuple[Any, ...]) -> Session:
    """A row of `SELECT_SESSIONS`. Unpacked by name, since a loop is five times slower and lists are long."""
    if bytes in map(type, row):
        row = tuple(map(restored, row))
    it = Session.__new__(Session)
    it.store = store
    (
        _, it.row, it.stamp, it.locator, it.id, it.part, it.cwd, it.branch, it.title, it.opening, it.started,
        it.updated, it.messages, it.prompts, it.parent, it.origin, it.family, it.resume_key, subagent, superseded,
        stub, it.size, it.broken, it.problem,
    ) = row  # fmt: skip
    it.subagent, it.superseded, it.stub = bool(subagent), bool(superseded), bool(stub)
    return it


def save_session(connection: sqlite3.Connection, store_row: int, session: Session) -> None:
    facts = (stored(getattr(session, name)) for name in Session.FACTS)
    values = (session.row or None, store_row, stored(session.locator), session.stamp, *facts)
    session.row = connection.execute(_SAVE, values).lastrowid or 0


def delete_text(connection: sqlite3.Connection, row: int) -> None:
    for table in (*CHANNELS, "cursors"):
        connection.execute(f"DELETE FROM {table} WHERE session = ?", (row,))


def delete_sessions(connection: sqlite3.Connection, rows: Iterable[int]) -> None:
    for row in rows:
        delete_text(connection, row)
        connection.execute("DELETE FROM sessions WHERE row = ?", (row,))


def store_rows(connection: sqlite3.Connection, stores: list[Store]) -> dict[int, Store]:
    """Those of the stores that the index knows, by row, in the given order."""
    known = {
        (source, restored(path)): row
        for row, source, path in connection.execute("SELECT row, source, path FROM stores")
    }
    return {known[store.source, store.path]: store for store in stores if (store.source, store.path) in known}


def number_list(numbers: Iterable[int]) -> str:
    """For `IN (…)`, which has no limit on literals as it has on parameters."""
    return ",".join(map(str, numbers))
