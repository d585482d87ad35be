"""SQLite files of user data. Unlike the index they cannot be rebuilt, so they are migrated and never dropped."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import open_private
from dejavu._base.text.quoting import file_uri

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

_BUSY_SECONDS = 60


class UserData:
    """One store in the data folder.

    `migrations[n]` is the statements that take it from format version n to n + 1, so the first creates it. A released
    migration never changes. The rollback journal and secure_delete leave nothing of deleted text behind.
    """

    def __init__(
        self, file_name: str, tag: bytes, migrations: Sequence[Sequence[str]], busy_seconds: float = _BUSY_SECONDS
    ) -> None:
        """`tag` is four letters that mark the file as this store."""
        self.file_name = file_name
        self.application_id = int.from_bytes(tag)
        self.migrations = migrations
        self.busy_seconds = busy_seconds

    def path(self, env: Environment) -> str:
        return os.path.join(env.data_folder, self.file_name)

    def exists(self, env: Environment) -> bool:
        return os.path.exists(self.path(env))

    def check(self, env: Environment) -> None:
        """Raises if it is damaged, another program's or a newer release's. Nothing is migrated."""
        if self.exists(env):
            _Transaction(self, self.path(env), writes=False).check()

    def read(self, env: Environment) -> AbstractContextManager[sqlite3.Connection]:
        """`with store.read(env) as connection`: one consistent look. A missing store reads as empty."""
        return _Transaction(self, self.path(env), writes=False)

    def write(self, env: Environment) -> AbstractContextManager[sqlite3.Connection]:
        """`with store.write(env) as connection`: all or nothing, one writer at a time. Creates the store."""
        return _Transaction(self, self.path(env), writes=True)


class _Transaction:
    def __init__(self, store: UserData, path: str, writes: bool) -> None:
        self._store = store
        self._path = path
        self._writes = writes

    def __enter__(self) -> sqlite3.Connection:
        try:
            if self._writes and not os.path.exists(self._path):
                os.close(open_private(self._path))
            target = f"{file_uri(self._path)}?mode=rw" if os.path.exists(self._path) else ":memory:"
            self._connection = sqlite3.connect(target, timeout=self._store.busy_seconds, isolation_level=None, uri=True)
            try:
                self._begin()
            except BaseException:
                self._connection.close()
                raise
        except (sqlite3.Error, OSError) as error:
            raise self._worded(error) from error
        return self._connection

    def check(self) -> None:
        try:
            address = f"{file_uri(self._path)}?mode=rw"  # So that an interrupted write is rolled back.
            self._connection = sqlite3.connect(address, timeout=self._store.busy_seconds, uri=True)
            try:
                self._version()
                if self._connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("it is damaged")
            finally:
                self._connection.close()
        except sqlite3.Error as error:
            raise self._worded(error) from error

    def _begin(self) -> None:
        connection = self._connection
        store = self._store
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA foreign_keys = ON")
        outdated = self._version() < len(store.migrations)
        connection.execute("BEGIN IMMEDIATE" if self._writes or outdated else "BEGIN")
        if outdated:
            for statements in store.migrations[self._version() :]:  # Another process may have been first.
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {store.application_id}")
            connection.execute(f"PRAGMA user_version = {len(store.migrations)}")

    def _version(self) -> int:
        query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        owner, version, objects = self._connection.execute(query).fetchone()
        if owner != self._store.application_id and (owner or version or objects):
            raise DejavuError(f"{self._path} is not dejavu's, so it is left alone: move it away")
        if version > len(self._store.migrations):
            raise DejavuError(f"{self._path} was written by a newer dejavu (format {version}): update to open it")
        return int(version)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None:
                self._connection.commit()
        except sqlite3.Error as failure:
            error = failure
        finally:
            self._connection.close()
        if isinstance(error, sqlite3.Error) and not isinstance(error, sqlite3.ProgrammingError):
            raise self._worded(error) from error

    def _worded(self, error: BaseException) -> DejavuError:
        return DejavuError(f"cannot use {self._path}: {reason(error)}. It was left as it was")
