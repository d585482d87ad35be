"""Reading another program's SQLite database in place."""

from __future__ import annotations

import _sqlite3 as sqlite3  # The package around it adds only date adapters, which are slow to import.
import os

from dejavu._base.disk import stamp_files
from dejavu._base.errors import UnreadableError
from dejavu._base.text.quoting import file_uri

_BUSY_SECONDS = 5


def stamp_database(path: str) -> int:
    """Writes land in the WAL first. An empty one is ignored, since merely reading can create it."""
    try:
        has_log = os.path.getsize(path + "-wal") > 0
    except OSError:
        has_log = False
    return stamp_files(path, path + "-wal") if has_log else stamp_files(path)


def columns(database: sqlite3.Connection, table: str) -> set[str]:
    """A table's columns; none if there is no such table. Do not change the result."""
    known = database.known_columns if isinstance(database, _Connection) else {}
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


class _Connection(sqlite3.Connection):
    """Remembers the tables' columns, which a reader asks for anew with every session."""

    known_columns: dict[str, set[str]]
    _schema_version = None

    def begin(self) -> None:
        self.execute("BEGIN")
        if (version := self.execute("PRAGMA schema_version").fetchone()) != self._schema_version:
            self.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()  # Fails if it cannot be read at all.
            self._schema_version = version
            self.known_columns = {}


#: Connections that stay open between looks, by path. They hold no lock then. Whoever made the dict closes them.
OpenDatabases = dict[str, _Connection]


class ReadOnlyDatabase:
    """One consistent look at an agent's database, in place. SQLite's errors become `UnreadableError`."""

    def __init__(self, path: str, kept: OpenDatabases | None = None) -> None:
        """Connecting takes as long as reading a short session, so a run of looks can share connections in `kept`."""
        self._path = path
        self._kept = kept

    def __enter__(self) -> sqlite3.Connection:
        if not os.path.isfile(self._path):
            raise UnreadableError("not a regular file" if os.path.exists(self._path) else "no such database")
        try:
            try:
                kept = self._kept.pop(self._path, None) if self._kept else None
                self._begin(kept or self._connect("mode=ro"))
            except sqlite3.OperationalError as error:
                # A WAL database in a read-only folder opens only as immutable, which is safe while it has no log.
                if "locked" in str(error) or stamp_database(self._path) != stamp_files(self._path):
                    raise
                self._kept = None  # That may not hold for the next look.
                self._begin(self._connect("immutable=1"))
        except sqlite3.Error as error:
            raise UnreadableError(str(error)) from error
        return self._connection

    def _connect(self, option: str) -> _Connection:
        connection = _Connection(
            f"{file_uri(self._path)}?{option}", timeout=_BUSY_SECONDS, isolation_level=None, uri=True
        )
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        return connection

    def _begin(self, connection: _Connection) -> None:
        try:
            connection.begin()
        except BaseException:
            connection.close()
            raise
        self._connection = connection

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._kept is None or error:
            self._connection.close()
        else:
            self._connection.rollback()
            self._kept[self._path] = self._connection
        if isinstance(error, sqlite3.Error):
            raise UnreadableError(str(error)) from error
