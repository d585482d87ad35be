"""Finding out which branches and pull requests the sessions have, in a thread, so that no row and no key waits."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from dejavu._base.errors import DejavuError
from dejavu._features.browser.catalog import Catalog
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.links import KnownRequest, KnownTies
from dejavu._features.browser.reading_process import job_environment
from dejavu._features.browser.routine import Routine

_BATCH_BYTES = 64 << 20
#: While sessions keep growing, it looks again only after this many times as long as the last look took.
_REST = 20
#: Running agents keep them growing all day.
_REST_BESIDE_AGENTS = 400


class TieJob(NamedTuple):
    variables: dict[str, str]
    #: How many bytes of sessions to read, beyond those whose facts are there.
    budget: int
    #: The locators that earlier rounds read. One that is unreadable, or has grown since, must not hold up the rest.
    tried: frozenset[str] = frozenset()


def read_ties(job: TieJob) -> tuple[KnownTies, frozenset[str]]:
    """Another process can run it. It returns what has been `tried` too."""
    from dejavu._search.ties import Ties, families_of

    env = job_environment(job.variables)
    with closing(History(env)) as history, history.look() as view:
        ties = Ties(env, families_of(view.all()))
    ties.read(wait=False)
    waiting = sorted((top for top in ties.unread if top.locator not in job.tried), key=lambda top: top.last_active)
    batch = []
    size = 0
    while waiting and size < job.budget:
        batch.append(waiting.pop())
        size += sum(session.size for session in ties.family(batch[-1]))
    ties.read(batch)
    branches = {
        session.locator: tuple(sorted(names))
        for top, names in ties.branches.items()
        for session in ties.family(top)
        if names != session.recorded_branches
    }
    requests: dict[str, tuple[KnownRequest, ...]] = {}
    for name, tops in sorted(ties.by_request().items()):
        request = ties.requests[name]
        known = KnownRequest(request.name.number, request.name.repository, request.title, request.head)
        for session in (session for top in tops for session in ties.family(top)):
            requests[session.locator] = (*requests.get(session.locator, ()), known)
    return KnownTies(branches, requests, not waiting), job.tried | {top.locator for top in batch}


class TieFeed(Routine):
    def __init__(
        self, history: History, idle: IdleTimer, changed: Callable[[], object], crashed: Callable[[Exception], object]
    ) -> None:
        super().__init__(history, idle, crashed)
        self._changed = changed
        self._read_for: Catalog | None = None
        self._due = 0.0

    @property
    def is_busy(self) -> bool:
        return self._is_outdated and not self._seconds_of_rest

    @property
    def _is_outdated(self) -> bool:
        catalog = self._history.catalog
        return catalog.is_whole and catalog is not self._read_for

    @property
    def _seconds_of_rest(self) -> float:
        return max(0, self._due - time.monotonic()) if self._history.ties.is_whole else 0

    def _step(self) -> float | None:
        if not self._is_outdated:
            return None
        if not (rest := self._seconds_of_rest):
            self._read(self._history.catalog)
        return rest

    def _read(self, catalog: Catalog) -> None:
        """First what the facts have already, and then the other sessions, the newest first."""
        history = self._history
        patterns = history.patterns
        job = TieJob(history.env.variables, _BATCH_BYTES if history.ties.is_whole else 0)
        size = sum(entry.session.size for entry in catalog.entries)
        while not self._is_stopped:
            self._idle.wait()
            began = time.monotonic()
            try:
                ties, tried = self._process.run(read_ties, job, size)
            except (DejavuError, OSError):  # What is known stays, and the next catalog brings another try.
                break
            if history.patterns != patterns:
                return
            rest = _REST_BESIDE_AGENTS if history.processes else _REST
            self._due = time.monotonic() + rest * (time.monotonic() - began)
            if ties != history.ties:
                history.ties = ties
                self._changed()
            if ties.is_whole:
                break
            job = TieJob(job.variables, _BATCH_BYTES, tried)
        self._process.end()
        self._read_for = catalog
