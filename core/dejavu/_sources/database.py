"""The other common kind of source: sessions as rows of an agent's own SQLite database, which is only ever read."""

from __future__ import annotations

import os

from dejavu._base.errors import UnreadableError
from dejavu._base.text.quoting import file_uri, percent_decode, percent_encode
from dejavu._sources.base import Source
from dejavu._sources.files import stamp_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.model import Json, Store
    from dejavu._sources.sink import Sink

_BUSY_SECONDS = 5


class DatabaseSource(Source):
    #: What a locator's path leaves unescaped, beyond what encodeURIComponent does.
    path_keeps = "/:"

    def fingerprints(self, database: sqlite3.Connection) -> dict[str, int]:
        """Each session's id with a number that changes when it does. Raises `UnreadableError` for an unknown layout."""
        raise NotImplementedError

    def read_rows(self, database: sqlite3.Connection, sink: Sink) -> None:
        """Tell the sink about the session whose id is set. Raises `UnreadableError` if there is none."""
        raise NotImplementedError

    def stamp(self, store: Store) -> int | None:
        return stamp_database(store.path)

    def list_sessions(self, store: Store, problems: list[Json]) -> dict[str, int]:
        with ReadOnlyDatabase(store.path) as database:
            return self.by_locator(store, self.fingerprints(database))

    def by_locator(self, store: Store, stamps: dict[str, int]) -> dict[str, int]:
        prefix = self.locator(store.path, "")
        return {prefix + percent_encode(key): stamp for key, stamp in stamps.items() if isinstance(key, str)}

    def read(self, sink: Sink, cursor: object = None) -> object:
        session = sink.session
        path, session.id = split_locator(session.locator)
        with ReadOnlyDatabase(path) as database:
            self.read_rows(database, sink)
        return None

    def locator(self, path: str, session_id: str) -> str:
        return join_locator(self.name, path, session_id, self.path_keeps)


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


def stamp_database(path: str) -> int:
    """Writes land in the WAL first. An empty one is ignored, since merely reading can create it."""
    try:
        has_log = os.path.getsize(path + "-wal") > 0
    except OSError:
        has_log = False
    return stamp_files(path, path + "-wal") if has_log else stamp_files(path)


def stamp_values(*values: object) -> int:
    """A fingerprint of plain values that is the same in every process."""
    import stringzilla as sz

    return int(sz.hash(ascii(values))) >> 1


def columns(database: sqlite3.Connection, table: str) -> set[str]:
    """A table's columns; none if there is no such table."""
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))}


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


class ReadOnlyDatabase:
    """One consistent look at an agent's database, in place. SQLite's errors become `UnreadableError`."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> sqlite3.Connection:
        import sqlite3

        if not os.path.isfile(self._path):
            raise UnreadableError("not a regular file" if os.path.exists(self._path) else "no such database")
        try:
            try:
                self._connection = self._connect("mode=ro")
            except sqlite3.OperationalError as error:
                # A WAL database in a read-only folder opens only as immutable, which is safe while it has no log.
                if "locked" in str(error) or stamp_database(self._path) != stamp_files(self._path):
                    raise
                self._connection = self._connect("immutable=1")
        except sqlite3.Error as error:
            raise UnreadableError(str(error)) from error
        return self._connection

    def _connect(self, option: str) -> sqlite3.Connection:
        import sqlite3

        connection = sqlite3.connect(
            f"{file_uri(self._path)}?{option}", timeout=_BUSY_SECONDS, isolation_level=None, uri=True
        )
        try:
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            connection.execute("BEGIN")
            connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()
        except BaseException:
            connection.close()
            raise
        return connection

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        import sqlite3

        self._connection.close()
        if isinstance(error, sqlite3.Error):
            raise UnreadableError(str(error)) from error
