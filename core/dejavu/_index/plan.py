"""What a refresh has to do: the difference between a store's listing and the index."""

from __future__ import annotations

import os

from dejavu._base.model import Store
from dejavu._base.paths import is_within
from dejavu._index.database import restored, stored
from dejavu._index.listing import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


class Change:
    """A session that is new or differs from its indexed version."""

    __slots__ = ("store", "store_row", "locator", "stamp", "row", "depth", "work", "modified")

    def __init__(self, store: Store, store_row: int, locator: str, stamp: int, row: int) -> None:
        self.store = store
        self.store_row = store_row
        self.locator = locator
        self.stamp = stamp
        #: Its row in the index, if the indexed version may be continued.
        self.row = row
        self.depth = 0
        #: About how many bytes there are to read, and when it was last written.
        self.work = 0
        self.modified = 0.0


class Known:
    """What the index has of a store. It can be read while the store is still being listed."""

    def __init__(self, connection: sqlite3.Connection, store: Store) -> None:
        self.store = store
        query = "SELECT row, stamp, labels_stamp, depth FROM stores WHERE source = ? AND path = ?"
        saved = connection.execute(query, (store.source, stored(store.path))).fetchone()
        values: tuple[int, int | None, int | None, int] = saved or (0, None, None, 0)
        self.row, self.stamp, self.labels_stamp, self.depth = values
        self._sessions: dict[str, int] | None = None
        if self.stamp is None:  # Otherwise that stamp mostly shows that nothing has changed.
            self.sessions(connection)

    def sessions(self, connection: sqlite3.Connection) -> dict[str, int]:
        """Each locator, as it is stored, with its stamp."""
        if self._sessions is None:
            query = "SELECT locator, stamp FROM sessions WHERE store = ?"
            self._sessions = dict(connection.execute(query, (self.row,)))
        return self._sessions


class StorePlan:
    def __init__(self, connection: sqlite3.Connection, known: Known, listing: Listing, force: bool = False) -> None:
        self.store = known.store
        self.listing = listing
        self._force = force
        self.row = known.row
        self.depth = known.depth
        self.changed: list[str] = []
        self.removed: list[str] = []
        self._indexed: dict[str, int] = {}
        self.restamp = force or listing.stamp != known.stamp
        if self.restamp or listing.stamp is None:
            self._compare(known.sessions(connection))
        self.is_fresh = listing.failed or not (
            self.changed or self.removed or self.restamp or known.labels_stamp != listing.labels_stamp
        )

    def _compare(self, indexed: dict[str, int]) -> None:
        present = self.listing.list_sessions(self.store)
        if self.listing.failed or (indexed == present and not self._force):
            return
        if bytes in map(type, indexed):
            indexed = {restored(locator): stamp for locator, stamp in indexed.items()}
        self._indexed = {} if self._force else indexed
        self.changed = [locator for locator, stamp in present.items() if self._force or indexed.get(locator) != stamp]
        # A folder that could not be listed has not been emptied.
        unlisted = [problem["path"] for problem in self.listing.problems]
        gone = indexed.keys() - present.keys()
        self.removed = [locator for locator in gone if not any(is_within(locator, path) for path in unlisted)]

    def indexed(self, connection: sqlite3.Connection, locator: str) -> tuple[int, int]:
        """A session's row and size in the index; zeros if it has none."""
        query = "SELECT row, size FROM sessions WHERE store = ? AND locator = ?"
        return connection.execute(query, (self.row, stored(locator))).fetchone() or (0, 0)

    def changes(self, connection: sqlite3.Connection) -> list[Change]:
        present = self.listing.list_sessions(self.store)
        changes = []
        store_size, store_time = _size_and_time(self.store.path)
        for locator in self.changed:
            row, indexed_size = self.indexed(connection, locator) if locator in self._indexed else (0, 0)
            change = Change(self.store, self.row, locator, present[locator], row)
            change.depth = self.depth
            if os.path.isabs(locator):
                size, change.modified = _size_and_time(locator)
                change.work = size - indexed_size if size > indexed_size else size
            else:
                change.work = indexed_size or max(store_size // len(present), 4096)
                change.modified = store_time
            changes.append(change)
        return changes


def _size_and_time(path: str) -> tuple[int, float]:
    try:
        info = os.stat(path)
    except OSError:
        return 0, 0.0
    return info.st_size, info.st_mtime
