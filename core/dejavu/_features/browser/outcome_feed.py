"""Fetching the outcomes of the rows that are wanted, in a thread, so that no row and no key waits for the facts."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from dejavu._base.errors import DejavuError
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.routine import Routine

if TYPE_CHECKING:
    from dejavu._features.browser.outcomes import Family, Outcome

#: A batch is short, so that rows fill in steadily and a scroll is soon followed.
_BATCH_BYTES = 8 << 20
_BATCH_SESSIONS = 40
#: A session that keeps growing is read again only after this many times as long as that took.
_REREAD_REST = 10
#: In the middle of a turn, this much later still.
_WORKING_REST_SECONDS = 120


class OutcomeFeed(Routine):
    def __init__(
        self, history: History, idle: IdleTimer, changed: Callable[[], object], crashed: Callable[[Exception], object]
    ) -> None:
        super().__init__(history, idle, crashed)
        self._changed = changed
        #: By locator: the version that was read, its outcome, and when a later version may be read.
        self._known: dict[str, tuple[CatalogEntry, Outcome | None, float]] = {}
        self._wanted: Sequence[CatalogEntry] = ()
        self._is_reading = False

    def of(self, entry: CatalogEntry) -> Outcome | None:
        """Never waits. For a session that has grown, it is the earlier version's until the new one is read."""
        known = self._known.get(entry.session.locator)
        return known[1] if known else None

    def cost_of(self, entry: CatalogEntry) -> float:
        """For sorting: below 0 if it is not known."""
        outcome = self.of(entry)
        return -1 if outcome is None or outcome.cost is None else outcome.cost

    def count_read(self, entries: Sequence[CatalogEntry]) -> int:
        return sum(entry.session.locator in self._known for entry in entries)

    @property
    def is_busy(self) -> bool:
        return self._is_reading or bool(self._next_batch()[0])

    def want(self, entries: Sequence[CatalogEntry]) -> None:
        """These, the first ones first, in place of all that were wanted before."""
        self._wanted = entries
        self.wake()

    def forget(self) -> None:
        self._known = {}
        self._wanted = ()

    def _step(self) -> float | None:
        if away := self._idle.seconds_away():
            return away
        batch, rest = self._next_batch()
        if not batch:
            return rest
        self._read(batch)
        return 0

    def _next_batch(self) -> tuple[list[CatalogEntry], float | None]:
        """And the seconds until a session that is resting is due."""
        batch: list[CatalogEntry] = []
        rests = []
        size = 0
        now = time.monotonic()
        # While the index is being filled, a session's subagents may be missing from it, and so their cost.
        for entry in self._wanted if self._history.catalog.is_whole else ():
            version, _, due = self._known.get(entry.session.locator, (None, None, 0))
            if version and version is not entry and self._is_working(entry):
                due += _WORKING_REST_SECONDS
            if version is not entry and due > now:
                rests.append(due - now)
            elif version is not entry:
                batch.append(entry)
                size += entry.session.size
                if size >= _BATCH_BYTES or len(batch) >= _BATCH_SESSIONS:
                    break
        return batch, min(rests, default=None)

    def _is_working(self, entry: CatalogEntry) -> bool:
        running = self._history.processes.get(entry.session.address)
        return running is not None and running["status"] == "working"

    def _read(self, batch: list[CatalogEntry]) -> None:

        known = self._known  # After `forget`, what is under way goes nowhere.
        began = time.monotonic()
        self._is_reading = True
        outcomes: Sequence[Outcome | None]
        try:
            with self._history.look() as view:
                families = [(entry.session, view.descendants_of(entry.session)) for entry in batch]
            self._history.let_go()
            outcomes = self._outcomes(families)
        except (DejavuError, OSError):  # The rows stay bare. The reader says why, if it cannot read them either.
            outcomes = [None] * len(batch)
        due = time.monotonic() + _REREAD_REST * (time.monotonic() - began)
        for entry, outcome in zip(batch, outcomes, strict=True):
            known[entry.session.locator] = (entry, outcome, due)
        self._changed()
        self._is_reading = False

    def _outcomes(self, families: list[Family]) -> list[Outcome]:
        from dejavu._features.browser.outcomes import outcomes_of

        size = sum(member.size for session, subagents in families for member in (session, *subagents))
        return self._process.run(outcomes_of, (self._history.env.variables, families), size)
