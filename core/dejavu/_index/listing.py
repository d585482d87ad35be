"""Looking at the stores to learn what they hold now. This is most of a warm search, so it can run beside it."""

from __future__ import annotations

import time
from collections.abc import Callable

from dejavu._base.disk import stamp_files
from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.forking import start_in_fork
from dejavu._base.model import Store
from dejavu._sources.discovery import reader_of

TYPE_CHECKING = False
if TYPE_CHECKING:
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
    source = reader_of(store)
    listing = Listing()
    listing.stamp = source.stamp(store)
    listing.labels_stamp = stamp_files(*source.label_files(store))
    if listing.stamp is None:
        listing.list_sessions(store)
    return listing


def _values_of_all(stores: list[Store]) -> list[list[object]]:
    """Plain values, which a forked child can send without pickle."""
    return [[getattr(listing, name) for name in Listing.__slots__] for listing in map(look_at, stores)]


def _from_values(values: list[object]) -> Listing:
    listing = Listing()
    for name, value in zip(Listing.__slots__, values, strict=True):
        setattr(listing, name, value)
    return listing


class StoreListings:
    """The listings of some stores, made by a worker or, where that is safe, a forked child. Start it before SQLite."""

    def __init__(self, env: Environment, stores: list[Store]) -> None:
        self.stores = stores
        self._while_waiting = env.while_waiting
        self._listings: list[Listing] | None = None
        self._wait: Callable[[], list[list[object]] | None] | None = None
        if env.worker:
            self._wait = env.worker.start(_values_of_all, stores)
        elif env.may_fork and env.workers > 1:
            self._wait = start_in_fork(_values_of_all, stores)

    @property
    def in_background(self) -> bool:
        return self._wait is not None

    def result(self) -> list[Listing]:
        if self._wait:
            if self._while_waiting:
                self._while_waiting()
            received = self._wait()
            self._wait = None
            if received is not None:
                self._listings = [_from_values(values) for values in received]
        if self._listings is None:  # If the other process died, looking again here shows why.
            self._listings = [look_at(store) for store in self.stores]
        return self._listings
