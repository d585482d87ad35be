"""Reading another program's SQLite database in place."""

from __future__ import annotations

import os

from dejavu._base.disk import stamp_files
from dejavu._base.errors import UnreadableError
from dejavu._base.text.quoting import file_uri

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


_BUSY_SECONDS = 5


def stamp_database(path: str) -> int:
    """Writes land in the WAL first. An empty one is ignored, since merely reading can create it."""
    try:
        has_log = os.path.getsize(path + "-wal") > 0
    except OSError:
        has_log = False
    return stamp_files(path, path + "-wal") if has_log else stamp_files(path)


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
