"""Reading another program's SQLite database in place."""

from __future__ import annotations

import _sqlite3 as sqlite3  # The package around it adds only date adapters, which are slow to import.
import os

from dejavu._base.disk import stamp_files
from dejavu._base.errors import UnreadableError
from dejavu._base.sqlite import stamp_database
from dejavu._base.text.quoting import file_uri

_BUSY_SECONDS = 5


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


class OpenDatabases(dict[str, _Connection]):
    """Connections that stay open between looks, by path. They hold no lock then."""

    def __enter__(self) -> OpenDatabases:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self.values():
            connection.close()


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
