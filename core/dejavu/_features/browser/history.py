"""The browser's hold on the index: short looks at it, and a catalog that follows it."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from dejavu._base.briefs import prune_briefs
from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError, IndexUnavailableError
from dejavu._base.results import SkippedStore
from dejavu._features.browser.catalog import Catalog, EntryMaker
from dejavu._features.browser.links import NO_TIES, Links
from dejavu._features.browser.states import NO_ENDINGS, States
from dejavu._index.blocks import WITH_OUTPUT, WITHOUT_OUTPUT
from dejavu._index.database import IndexErrors, discard, identity, open_index
from dejavu._index.exclusions import recorded_exclusions, require_exclusions
from dejavu._index.listing import StoreListings
from dejavu._index.maintenance import tune
from dejavu._index.query import ask_index
from dejavu._index.stores import existing_stores
from dejavu._index.view import IndexView
from dejavu._sessions.marks import load_marks

if TYPE_CHECKING:
    from dejavu._sources.running import Running


class NoIndexYetError(IndexUnavailableError):
    """The first refresh is about to create it."""


class _Link(threading.local):
    connection: sqlite3.Connection | None = None
    identity = 0


class History:
    """One thread refreshes and loads it. Any other may look, and read `catalog`, which is replaced but not changed."""

    def __init__(self, env: Environment) -> None:
        self.env = env
        self.stores = existing_stores(env)
        self.catalog = Catalog([])
        #: Whoever reads them sets them, which may be another thread.
        self.ties = NO_TIES
        self.processes: dict[str, Running] = {}
        self.endings = NO_ENDINGS
        self._links = Links(env, self.catalog, self.ties)
        self._states = States(self.catalog, self.processes, self.endings)
        self.skipped: list[SkippedStore] = []
        self.wants_output = False
        self._maker = EntryMaker(env.home)
        self._link = _Link()
        self._loaded: object = None
        self._has_refreshed = False
        #: The exclusions under which the catalog was listed; None before the first.
        self.patterns: list[str] | None = None
        self._damaged: int | None = None
        self._stand_in: TemporaryDirectory[str] | None = None

    @property
    def links(self) -> Links:
        """The same object for as long as the catalog and the ties are."""
        links, catalog, ties = self._links, self.catalog, self.ties
        if links.catalog is not catalog or links.ties is not ties:
            links = self._links = Links(self.env, catalog, ties)
        return links

    @property
    def states(self) -> States:
        """The same object for as long as the catalog, the processes and the endings are."""
        states, catalog, processes, endings = self._states, self.catalog, self.processes, self.endings
        if states.catalog is not catalog or states.processes is not processes or states.endings is not endings:
            states = self._states = States(catalog, processes, endings)
        return states

    @contextmanager
    def look(self, is_new_start: bool = False) -> Iterator[IndexView]:
        """One short read. The thread's connection stays open for the next, until `let_go`."""
        path = self.env.index_path
        link = self._link
        known = identity(path)
        if known != link.identity:
            self.let_go()
        if not known:
            raise NoIndexYetError
        try:
            with IndexErrors(path):
                if link.connection is None:
                    link.connection = open_index(path)
                    link.identity = known
                if is_new_start:
                    prune_briefs(self.env)
                    require_exclusions(self.env, link.connection)
                with IndexView(self.env, link.connection, self.stores) as view:
                    yield view
        except IndexUnavailableError as error:
            self.let_go()
            if isinstance(error, DamagedIndexError):
                self._damaged = known
            raise

    def let_go(self) -> None:
        """Close this thread's connection, so that a scrub or a rebuild does not find an idle browser in its way."""
        if self._link.connection:
            self._link.connection.close()
        self._link.connection = None
        self._link.identity = 0

    def load(self, newest: int | None = None, is_filling: bool = False) -> bool:
        """Take the catalog from the index as it stands, or only its newest sessions. False if nothing has changed."""
        marks = load_marks(self.env)
        labels = {key: (it.pinned, it.tags, it.name) for key, it in marks.items()}
        with ExitStack() as stack:
            stack.callback(self.let_go)
            view = stack.enter_context(self.look(is_new_start=not self._loaded))
            paths = [(store.path, store.home, store.status) for store in self.stores]
            patterns = recorded_exclusions(view.connection)
            state = (identity(self.env.index_path), view.generation, patterns, paths, labels, newest, is_filling)
            if state == self._loaded:
                return False
            sessions = list(view.newest(newest) if newest else view.sessions().values())
            has_output = view.has_output
        # An entry's session is read under the exclusions that it was listed with.
        entries = self._maker.entries(sessions, marks, self.catalog if patterns == self.patterns else Catalog([]))
        if patterns != self.patterns:
            self.ties = NO_TIES
            self.endings = NO_ENDINGS
        self.catalog = Catalog(entries, not (newest or is_filling), has_output, not self._has_refreshed)
        self.patterns = patterns
        self._loaded = state
        return True

    def refresh(self) -> bool:
        """Bring the index and the catalog up to date with the stores. False if nothing has changed."""
        self.stores = existing_stores(self.env)
        try:
            return self._refresh()
        except DamagedIndexError:
            return self._refresh()
        except IndexUnavailableError as error:
            if self._stand_in:
                raise
            self.env.warn(f"{error}; using a temporary index")
            self._stand_in = TemporaryDirectory(prefix="dejavu-index-", ignore_cleanup_errors=True)
            self.env.variables["DEJAVU_INDEX_PATH"] = f"{self._stand_in.name}/index.sqlite"
            return self._refresh()

    def _refresh(self) -> bool:
        if self._damaged is not None:
            with IndexErrors(self.env.index_path):
                discard(self.env.index_path, self._damaged)
            self._damaged = self._loaded = None
        listings = StoreListings(self.env, self.stores)
        depth = WITH_OUTPUT if self.wants_output else WITHOUT_OUTPUT
        self.skipped = ask_index(self.env, listings, lambda _: None, depth=depth)[1].skipped
        is_new = self.load()
        self._has_refreshed = True
        if not is_new:
            tune(self.env)  # Now that nothing waits to be shown.
        return is_new

    def close(self) -> None:
        self.let_go()
        if self._stand_in:
            self._stand_in.cleanup()
