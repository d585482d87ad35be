"""Sessions as rows of the index."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.model import Session, Store
from dejavu._index.blocks import STORED_CHANNELS
from dejavu._index.database import restored, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any


SELECT_SESSIONS = f"SELECT store, row, stamp, locator, credentials, {', '.join(Session.FACTS)} FROM sessions"
_SAVE = f"REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, {', '.join('?' * len(Session.FACTS))}, 0)"


def session_from(store: Store, row: tuple[Any, ...]) -> Session:
    """A row of `SELECT_SESSIONS`. Unpacked by name, since a loop is five times slower and lists are long."""
    if bytes in map(type, row):
        row = tuple(map(restored, row))
    session = Session.__new__(Session)
    session.store = store
    session.roots = ()
    session.is_screened = False
    session.retimed_until = 0
    (
        _, session.row, session.stamp, session.locator, credentials, session.id, session.part, session.cwd,
        session.branch, session.title, session.opening, session.started, session.updated, session.messages,
        session.prompts, session.parent, session.origin, session.family, session.resume_key, subagent, superseded, stub,
        session.size, session.broken, session.problem, session.derived_title, automated, session.remote,
        session.repository, session.planned_in, models, session.dialogue_chars, has_vague_title, session.subject,
        session.subject_rank, session.branches, session.git_hints, session.carried_from, session.carried_until,
    ) = row  # fmt: skip
    session.subagent = bool(subagent)
    session.superseded = bool(superseded)
    session.stub = bool(stub)
    session.automated = bool(automated)
    session.has_vague_title = bool(has_vague_title)
    session.models = models.split("\n") if models else []
    session.credentials = _unpacked(credentials) if credentials else {}
    return session


def _unpacked(credentials: str) -> dict[str, str]:
    words = credentials.split("\0")
    return dict(zip(words[::2], words[1::2], strict=True))


def all_credentials(connection: sqlite3.Connection) -> list[dict[str, str]]:
    """Those of each session that has any, in every store."""
    rows = connection.execute("SELECT DISTINCT credentials FROM sessions WHERE credentials != ''")
    return [_unpacked(credentials) for (credentials,) in rows]


def save_session(connection: sqlite3.Connection, store_row: int, session: Session) -> None:
    facts = {name: getattr(session, name) for name in Session.FACTS}
    facts["models"] = "\n".join(session.models)
    credentials = "\0".join(word for pair in sorted(session.credentials.items()) for word in pair)
    values = (session.row or None, store_row, stored(session.locator), session.stamp, credentials)
    session.row = connection.execute(_SAVE, (*values, *map(stored, facts.values()))).lastrowid or 0


def delete_text(connection: sqlite3.Connection, row: int) -> None:
    for table in (*STORED_CHANNELS, "cursors", "excluded_sessions"):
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
