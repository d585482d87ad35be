"""Looking at the stores to learn what they hold now. This is most of a warm search, so it can run beside it."""

from __future__ import annotations

import marshal
import os
import sys
import time

from dejavu._base.disk import stamp_files
from dejavu._base.errors import UnreadableError, reason
from dejavu._sources.discovery import reader_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.environment import Environment
    from dejavu._base.model import Store
    from dejavu._base.results import SkippedStore


class Listing:
    """One store at one moment."""

    __slots__ = ("stamp", "labels_stamp", "sessions", "problems", "failed", "seconds")

    def __init__(self) -> None:
        self.stamp: int | None = None
        self.labels_stamp = 0
        #: Locators with their stamps; None until it is needed, for a store that has a stamp of its own.
        self.sessions: dict[str, int] | None = None
        self.problems: list[SkippedStore] = []
        self.failed = False
        self.seconds = 0.0

    def list_sessions(self, store: Store) -> dict[str, int]:
        if self.sessions is None:
            started = time.perf_counter()
            try:
                self.sessions = reader_of(store).list_sessions(store, self.problems)
            except (OSError, UnreadableError) as error:
                self.sessions = {}
                self.problems.append(store.problem(reason(error)))
            self.failed = any(problem["path"] == store.path for problem in self.problems)
            self.seconds += time.perf_counter() - started
        return self.sessions


def look_at(store: Store) -> Listing:
    source, listing = reader_of(store), Listing()
    listing.stamp = source.stamp(store)
    listing.labels_stamp = stamp_files(*source.label_files(store))
    if listing.stamp is None:
        listing.list_sessions(store)
    return listing


def _look_at_all(stores: list[Store]) -> list[Listing]:
    return [look_at(store) for store in stores]


class StoreListings:
    """The listings of some stores, made by a worker or, where that is safe, a forked child. Start it before SQLite."""

    def __init__(self, env: Environment, stores: list[Store]) -> None:
        self.stores = stores
        self._listings: list[Listing] | None = None
        self._child = self._pipe = 0
        self._elsewhere = env.worker.start(_look_at_all, stores) if env.worker else None
        if env.may_fork and not env.worker and env.workers > 1 and _has_one_thread():
            try:
                self._fork()
            except OSError:
                pass

    @property
    def in_background(self) -> bool:
        return bool(self._child or self._elsewhere)

    def _fork(self) -> None:
        if sys.platform == "win32":
            return
        self._pipe, writing = os.pipe()
        try:
            self._child = os.fork()
            if not self._child:
                try:
                    os.close(self._pipe)
                    listings = map(look_at, self.stores)
                    values = [[getattr(listing, name) for name in Listing.__slots__] for listing in listings]
                    with open(writing, "wb") as pipe:
                        pipe.write(marshal.dumps(values))
                finally:
                    os._exit(0)
        finally:
            os.close(writing)

    def result(self) -> list[Listing]:
        if self._child:
            self._listings = self._receive()
        elif self._elsewhere:
            self._listings, self._elsewhere = self._elsewhere(), None
        if self._listings is None:
            self._listings = _look_at_all(self.stores)
        return self._listings

    def _receive(self) -> list[Listing] | None:
        # The child is not waited for: only a command that is about to exit forks.
        self._child = 0
        with open(self._pipe, "rb") as pipe:
            try:
                received = marshal.loads(pipe.read())
            except (EOFError, ValueError):  # It died. Looking again here shows why.
                return None
        listings = [Listing() for _ in received]
        for listing, values in zip(listings, received, strict=True):
            for name, value in zip(Listing.__slots__, values, strict=True):
                setattr(listing, name, value)
        return listings


def _has_one_thread() -> bool:
    threading = sys.modules.get("threading")
    return threading is None or threading.active_count() == 1
