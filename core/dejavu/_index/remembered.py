"""What the index knows, for a caller that does not ask it a question."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session, Store
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._index.database import restored
from dejavu._index.rows import all_credentials

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


def remembered_stores(index_path: str) -> list[tuple[str, str]]:
    """The source and path of each that has sessions. Those of an absent home cannot be found any other way."""
    query = "SELECT source, path FROM stores WHERE EXISTS (SELECT 1 FROM sessions WHERE store = stores.row)"
    try:
        with ReadOnlyDatabase(index_path) as connection:
            return [(source, restored(path)) for source, path in connection.execute(query)]
    except UnreadableError:
        return []


def excluded_sessions(index_path: str) -> list[Session]:
    try:
        with ReadOnlyDatabase(index_path) as connection:
            return excluded_in(connection)
    except UnreadableError:
        return []


def excluded_in(connection: sqlite3.Connection) -> list[Session]:
    """The sessions that the last refresh kept out, with only their source, locator, id and part."""
    query = "SELECT source, locator, kept_out.id, kept_out.part FROM excluded_sessions AS kept_out JOIN sessions"
    sessions = []
    for source, locator, session_id, part in connection.execute(f"{query} ON session = row"):
        session = Session(Store(source, ""), restored(locator))
        session.id, session.part = restored(session_id), restored(part)
        sessions.append(session)
    return sessions


def learn_credentials(env: Environment) -> None:
    """Tell the redactor what the sessions have given away, unless a view of the index has."""
    if env.redactor.generation is None:
        try:
            with ReadOnlyDatabase(env.index_path) as connection:
                env.redactor.learn(all_credentials(connection), ())
        except UnreadableError:
            pass
