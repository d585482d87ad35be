"""Which of a catalog's sessions are running, waiting or unfinished, as far as that is known. Nothing here waits."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from dejavu._features.browser.catalog import Catalog, CatalogEntry

if TYPE_CHECKING:
    from dejavu._features.handoff.results import Unfinished
    from dejavu._sources.running import Running

WAITING, RUNNING, UNFINISHED = LIVE_STATES = ("waiting", "running", "unfinished")


class Endings(NamedTuple):
    #: By locator, with the stamp of the version that was judged.
    unfinished: dict[str, tuple[int, Unfinished]]
    #: No session remains to be read.
    is_whole: bool


NO_ENDINGS = Endings({}, False)


class States:
    def __init__(self, catalog: Catalog, processes: dict[str, Running], endings: Endings) -> None:
        """`processes` are by address."""
        self.catalog = catalog
        self.processes = processes
        self.endings = endings

    @cached_property
    def running(self) -> dict[CatalogEntry, Running]:
        ids = {running["id"] for running in self.processes.values()}
        likely = [entry for entry in self.catalog.entries if entry.session.id in ids] if ids else []
        return {
            entry: self.processes[entry.session.address]
            for entry in likely
            if entry.session.address in self.processes and not (entry.session.subagent or entry.session.store.status)
        }

    @cached_property
    def waiting(self) -> set[CatalogEntry]:
        return {entry for entry, running in self.running.items() if running["status"] == WAITING}

    @cached_property
    def unfinished(self) -> dict[CatalogEntry, Unfinished]:
        """Not those that are running, whose turn is only still under way."""
        found = {}
        for locator, (stamp, why) in self.endings.unfinished.items():
            entry = self.catalog.by_locator.get(locator)
            if entry and entry.session.stamp == stamp and entry not in self.running:
                found[entry] = why
        return found

    def having(self, state: str) -> Collection[CatalogEntry]:
        return self.waiting if state == WAITING else self.running if state == RUNNING else self.unfinished

    def waiting_first(self, entries: list[CatalogEntry]) -> list[CatalogEntry]:
        return sorted(entries, key=self.waiting.__contains__, reverse=True) if self.waiting else entries
