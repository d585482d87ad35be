"""A cache beside the index, for numbers that take reading a whole session to work out. It holds none of its text."""

from __future__ import annotations

import marshal
import os
import sqlite3

from dejavu import __version__
from dejavu._base.files import open_private, remove_if_present
from dejavu._index.database import FORMAT_VERSION, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session

#: Another release may read the same session differently.
_RELEASE = f"{__version__}/{FORMAT_VERSION}"
_SCHEMA = "CREATE TABLE IF NOT EXISTS derived (kind, locator, stamp, release, value, UNIQUE (kind, locator))"
_BUSY_SECONDS = 1


def derived_path(env: Environment) -> str:
    return env.index_path + ".derived"


class Derived:
    """Plain values by kind and session, good until the session changes. Any trouble with the file is only a miss."""

    def __init__(self, env: Environment, enabled: bool = True) -> None:
        self._path, self._enabled = derived_path(env), enabled
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Derived:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def get(self, kind: str, session: Session) -> Any:
        query = "SELECT value FROM derived WHERE kind = ? AND locator = ? AND stamp = ? AND release = ?"
        rows = self._run(query, [(kind, stored(session.locator), session.stamp, _RELEASE)]) if session.row else []
        try:
            return marshal.loads(rows[0][0]) if rows else None
        except (ValueError, EOFError, TypeError):
            return None

    def put(self, entries: Iterable[tuple[str, Session, Any]]) -> None:
        rows = [(kind, stored(it.locator), it.stamp, _RELEASE, marshal.dumps(value)) for kind, it, value in entries]
        self._run("REPLACE INTO derived VALUES (?, ?, ?, ?, ?)", rows)

    def keep_newest(self, kind: str, count: int) -> None:
        """Drop what was written longest ago, which in time is what belongs to sessions that are gone."""
        oldest = "SELECT rowid FROM derived WHERE kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        self._run(f"DELETE FROM derived WHERE rowid IN ({oldest})", [(kind, count)])

    def _run(self, statement: str, parameters: list[Any]) -> list[Any]:
        if not self._enabled:
            return []
        try:
            with self._open() as connection:
                return [row for values in parameters for row in connection.execute(statement, values)]
        except (sqlite3.Error, OSError) as error:
            self._enabled = False
            self.__exit__()
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                try:
                    remove_if_present(self._path)
                except OSError:
                    pass
            return []

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            if not os.path.exists(self._path):
                os.close(open_private(self._path))
            self._connection = sqlite3.connect(self._path, timeout=_BUSY_SECONDS)
            self._connection.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        return self._connection
