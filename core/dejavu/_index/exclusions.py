"""Keeping the projects that the user excludes out of the index."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError, IndexUnavailableError
from dejavu._base.model import Store
from dejavu._index.database import IndexErrors, Transaction, discard, identity, open_index, restored, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


def recorded_exclusions(connection: sqlite3.Connection) -> list[str]:
    """The patterns that the index was built with. Workers learn them here."""
    return [restored(pattern) for (pattern,) in connection.execute("SELECT pattern FROM exclusions ORDER BY rowid")]


def screen_stores(connection: sqlite3.Connection, stores: list[Store], home: str) -> None:
    """Have their sessions read as the index read them."""
    exclusions = None
    if patterns := recorded_exclusions(connection):
        from dejavu._sources.excluded import Exclusions

        exclusions = Exclusions(patterns, home)
    for store in stores:
        store.exclusions = exclusions


def discard_if_outdated(env: Environment) -> None:
    """For a command that does not refresh the index: delete one that was built with other exclusions."""
    path = env.index_path
    if not env.setting("excludedProjects", vital=True) or not (known := identity(path)):
        return
    try:
        try:
            with IndexErrors(path):
                connection = open_index(path)
                try:
                    require_exclusions(env, connection)
                finally:
                    connection.close()
        except DamagedIndexError:
            with IndexErrors(path):
                discard(path, known)
    except IndexUnavailableError as error:
        env.warn(f"{error}; it may still hold an excluded project")


def require_exclusions(env: Environment, connection: sqlite3.Connection) -> None:
    """An index built with other exclusions is given up whole, so that nothing of a project stays in a free page."""
    patterns: list[str] = []
    if (setting := env.setting("excludedProjects", vital=True)) is not None:
        from dejavu._sources.excluded import patterns_in

        patterns = patterns_in(env, setting)
    if recorded_exclusions(connection) != patterns:
        from dejavu._index.session_vectors import exclude_from_vectors

        exclude_from_vectors(env, patterns)
        with Transaction(connection):
            if recorded_exclusions(connection) == patterns:  # Another process was first.
                return
            if connection.execute("SELECT 1 FROM stores").fetchone():
                raise DamagedIndexError("it was built with other excluded projects")
            connection.execute("DELETE FROM exclusions")
            connection.executemany("INSERT INTO exclusions VALUES (?)", [(stored(pattern),) for pattern in patterns])
