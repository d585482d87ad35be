"""The other common kind of source: sessions as rows of an agent's own SQLite database, which is only ever read."""

from __future__ import annotations

import os

import stringzilla as sz

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Store
from dejavu._base.sqlite import require_columns, selection, stamp_database
from dejavu._base.text.quoting import percent_decode, percent_encode
from dejavu._sources.base import Source, from_agents

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink


class DatabaseSource(Source):
    #: What a locator's path leaves unescaped, beyond what encodeURIComponent does.
    path_keeps = "/:"
    #: For `from_agents`, a function of the database and the sink. It tells the sink about the session whose id is
    #: set, and raises `UnreadableError` if there is none.
    rows_reader = ""

    def fingerprints(self, database: sqlite3.Connection) -> dict[str, int]:
        """Each session's id with a number that changes when it does. Raises `UnreadableError` for an unknown layout."""
        raise NotImplementedError

    def stamp(self, store: Store) -> int | None:
        return stamp_database(store.path)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        from dejavu._base.readonly import ReadOnlyDatabase

        with ReadOnlyDatabase(store.path) as database:
            return self.by_locator(store, self.fingerprints(database))

    def by_locator(self, store: Store, stamps: dict[str, int]) -> dict[str, int]:
        prefix = self.locator(store.path, "")
        return {prefix + percent_encode(key): stamp for key, stamp in stamps.items() if isinstance(key, str)}

    def read(self, sink: Sink, cursor: object = None) -> object:
        from dejavu._base.readonly import ReadOnlyDatabase

        session = sink.session
        path, session.id = split_locator(session.locator)
        with ReadOnlyDatabase(path, sink.databases) as database:
            from_agents(self.rows_reader)(database, sink)
        return None

    def locator(self, path: str, session_id: str) -> str:
        return join_locator(self.name, path, session_id, self.path_keeps)


def session_row(database: sqlite3.Connection, session_id: str, *wanted: str) -> tuple[object, ...]:
    """Those columns of a session in the table `sessions`, with None for each that this release lacks."""
    query = f"SELECT {selection(require_columns(database, 'sessions', 'id'), *wanted)} FROM sessions WHERE id = ?"
    if (row := database.execute(query, (session_id,)).fetchone()) is None:
        raise UnreadableError("no such session")
    return tuple(row)


def join_locator(source: str, path: str, session_id: str, path_keeps: str = "/:") -> str:
    lead = "/" if os.path.splitdrive(path)[0] else ""
    return f"{source}://{lead}{percent_encode(path, path_keeps)}#{percent_encode(session_id)}"


def split_locator(locator: str) -> tuple[str, str]:
    """The path and the session id in `<source>://<path>#<id>`."""
    path, found, session_id = locator.partition("://")[2].rpartition("#")
    if not found:
        raise UnreadableError("it holds many sessions: name one by the locator or address that a search gives")
    path = percent_decode(path)
    return path[1:] if os.path.splitdrive(path[1:])[0] else path, percent_decode(session_id)


def stamp_values(*values: object) -> int:
    """A fingerprint of plain values that is the same in every process."""
    return int(sz.hash(ascii(values))) >> 1
