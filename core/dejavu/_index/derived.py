"""A cache beside the index, for what takes reading a whole session to work out.

It holds excerpts, so it goes when the index does, `scrub` deletes it, and a session that is gone leaves it.
"""

from __future__ import annotations

import _sqlite3 as sqlite3  # As in database.py.
import marshal
import os

from dejavu import __version__
from dejavu._base.files import open_private, remove_if_present
from dejavu._index.database import DERIVED_ENDING, FORMAT_VERSION, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session

#: Another release may read the same session differently.
_RELEASE = f"{__version__}/{FORMAT_VERSION}"
_SCHEMA = "CREATE TABLE IF NOT EXISTS derived (kind, locator, stamp, release, value, UNIQUE (locator, kind))"
_BUSY_SECONDS = 1


def derived_path(env: Environment) -> str:
    return env.index_path + DERIVED_ENDING


class Derived:
    """Plain values by kind and session, good until the session changes. Any trouble with the file is only a miss."""

    def __init__(self, env: Environment, enabled: bool = True) -> None:
        self._path = derived_path(env)
        self._enabled = enabled
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Derived:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def get(self, kind: str, session: Session) -> Any:
        return self.get_named(kind, session.locator, session.stamp) if session.row else None

    def get_named(self, kind: str, name: str, stamp: int) -> Any:
        """For a value that belongs to no session."""
        query = "SELECT value FROM derived WHERE kind = ? AND locator = ? AND stamp = ? AND release = ?"
        rows = self._run(query, [(kind, stored(name), stamp, _RELEASE)])
        try:
            return marshal.loads(rows[0][0]) if rows else None
        except (ValueError, EOFError, TypeError):
            return None

    def put(self, entries: Iterable[tuple[str, Session, Any]]) -> None:
        """Nothing is kept of a session that the index lacks: its project may be excluded."""
        indexed = [entry for entry in entries if entry[1].row]
        self._replace([(kind, session.locator, session.stamp, value) for kind, session, value in indexed])

    def put_named(self, kind: str, name: str, stamp: int, value: Any) -> None:
        self._replace([(kind, name, stamp, value)])

    def _replace(self, entries: list[tuple[str, str, int, Any]]) -> None:
        rows = [(kind, stored(name), stamp, _RELEASE, marshal.dumps(value)) for kind, name, stamp, value in entries]
        self._run("REPLACE INTO derived VALUES (?, ?, ?, ?, ?)", rows)

    def forget(self, locators: Iterable[str]) -> None:
        if os.path.exists(self._path):
            self._run("DELETE FROM derived WHERE locator = ?", [(stored(locator),) for locator in locators])

    def keep_newest(self, kind: str, count: int) -> None:
        """Drop what was written longest ago, which in time is what belongs to sessions that are gone."""
        oldest = "SELECT rowid FROM derived WHERE kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        self._run(f"DELETE FROM derived WHERE rowid IN ({oldest})", [(kind, count)])

    def _run(self, statement: str, parameters: list[Any]) -> list[Any]:
        if not self._enabled or not parameters:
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
            self._connection.executescript(f"PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; {_SCHEMA}")
        return self._connection
