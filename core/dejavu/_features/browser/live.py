"""Searching as the user types, in a thread. The newest query wins, and its results come as they are found."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from dejavu._base.errors import DamagedIndexError, DejavuError
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.history import History, NoIndexYetError
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.results import Results
from dejavu._features.browser.routine import Routine
from dejavu._features.browser.search import Search, Searcher
from dejavu._features.browser.states import States
from dejavu._index.view import TooShallowError
from dejavu._search.meaning import meaning_may_fail, meaning_of

#: A search that must read the index shows its first hits after this long. One that has none yet, or is about to end,
#: waits for the second.
FIRST_HITS_SECONDS = 0.008
FIRST_NEWS_SECONDS = 0.12
_MORE_HITS_SECONDS = 0.2
#: Python runs one thread at a time, so this one stands aside while the screen is painted.
_PAINT_SECONDS = 0.03
#: Over fewer sessions, work that could wait for a pause is too brief to be in the way.
_LULL_FROM_SESSIONS = 200


class SearchRequest(NamedTuple):
    text: str
    newest_first: bool = False
    #: How many of the first rows need excerpts.
    rows: int = 0


class SearchResponse(NamedTuple):
    request: SearchRequest
    #: None if the search failed.
    results: Results | None
    seconds: float = 0
    error: str = ""


class LiveSearch(Routine):
    def __init__(
        self,
        history: History,
        idle: IdleTimer,
        answered: Callable[[SearchResponse], object],
        crashed: Callable[[Exception], object],
    ) -> None:
        super().__init__(history, idle, crashed)
        self._answered = answered
        self._searcher = Searcher(history)
        self._request: SearchRequest | None = None
        self._excerpts_wanted: Sequence[CatalogEntry] = ()
        self._answer: SearchResponse | None = None
        #: The request and the catalog's states that are being searched, and those that were searched to the end.
        self._current: tuple[SearchRequest | None, States] | None = None
        self._finished: object = None

    @property
    def is_busy(self) -> bool:
        return bool(self._excerpts_wanted) or self._finished != (self._request, self._history.states)

    def start(self) -> None:
        super().start()
        self.load_meaning()

    def load_meaning(self) -> None:
        """Also when there are new vectors."""
        threading.Thread(target=self._load_meaning, daemon=True).start()

    def _load_meaning(self) -> None:
        """In a thread of its own, so that no search waits for the model."""
        self._idle.wait()
        with meaning_may_fail(self._history.env):
            self._searcher.meaning = meaning_of(self._history.env)
        if self._searcher.meaning:
            self.repeat()

    def repeat(self) -> None:
        self._current = self._finished = None
        self.wake()

    def ask(self, request: SearchRequest) -> None:
        self._request = request
        self.wake()

    def want_excerpts(self, entries: Sequence[CatalogEntry]) -> None:
        self._excerpts_wanted = entries
        self.wake()

    def _loop(self) -> None:
        steps: Iterator[None] = iter(())
        while not self._is_stopped:
            self._wake.clear()
            request = self._request
            try:
                if request and self._is_outdated(request):
                    self._current = (request, self._history.states)
                    steps = self._work(request)
                elif self._excerpts_wanted:
                    self._add_excerpts()
                elif next(steps, True):
                    self._history.let_go()
                    self._wake.wait()
            except (DejavuError, TooShallowError) as error:
                # An index that is being replaced brings a new catalog, and with it a new search.
                if request and not isinstance(error, (NoIndexYetError, DamagedIndexError, TooShallowError)):
                    self._answered(SearchResponse(request, None, error=str(error)))
                self._finished = self._current
                self._excerpts_wanted = ()

    def _is_outdated(self, request: SearchRequest) -> bool:
        """A newer catalog waits for the search under way, or a busy agent could keep a long one from ever ending."""
        if not self._current or self._current[0] != request:
            return True
        states = self._current[1]
        return states is not self._history.states and (self._finished == self._current or not states.catalog.is_whole)

    def _work(self, request: SearchRequest) -> Iterator[None]:
        current = self._current
        began = time.perf_counter()
        search = self._searcher.search(request.text, request.newest_first)
        # The same query over a newer catalog keeps its old rows on the screen until the new ones are all there.
        shown = self._answer if self._answer and self._answer.request == request else None
        is_repeat = bool(shown and shown.results and shown.results.is_complete)
        published = 0.0
        is_overdue = False
        for _ in search.find():
            elapsed = time.perf_counter() - began
            is_long = search.waits_for_spellings or (search.hits and search.reads_index)
            first = FIRST_HITS_SECONDS if is_long else FIRST_NEWS_SECONDS
            if not is_repeat and elapsed > (published + _MORE_HITS_SECONDS if published else first):
                yield from self._publish(request, search, began)
                published = time.perf_counter() - began
            if published and len(search.hits) >= request.rows:  # The screen is full, so the rest can wait.
                yield from self._wait_until_idle()
            yield
        # The hint about commands would flicker if it went and came back with each refresh.
        if not (is_repeat and shown and shown.results and shown.results.command_matches):
            yield from self._publish(request, search, began)
        else:
            is_overdue = True
        yield from self._searcher.hold(search.catalog)
        if search.can_weigh_meaning:
            yield from self._when_idle(search.weigh_meaning())
            yield from self._publish(request, search)
        yield from self._when_idle(search.look_in_commands()) if search.hits else search.look_in_commands()
        if is_overdue or search.has_command_hits:
            yield from self._publish(request, search)
        self._finished = current
        yield
        if search.catalog.is_whole:  # A build has better use for the processor.
            yield from self._when_idle(self._searcher.prepare(search.catalog))

    def _when_idle(self, steps: Iterator[None]) -> Iterator[None]:
        for _ in chain([None], steps):
            yield from self._wait_until_idle()
            yield

    def _wait_until_idle(self) -> Iterator[None]:
        while len(self._history.catalog.entries) >= _LULL_FROM_SESSIONS and (away := self._idle.seconds_away()):
            yield from self._stand_aside(away)

    def _publish(self, request: SearchRequest, search: Search, began: float | None = None) -> Iterator[None]:
        results = search.results()
        self._searcher.add_excerpts(results, results.rows[: request.rows])
        seconds = time.perf_counter() - began if began else self._answer.seconds if self._answer else 0
        self._answer = SearchResponse(request, results, seconds)
        self._answered(self._answer)
        yield from self._stand_aside(_PAINT_SECONDS)

    def _stand_aside(self, seconds: float) -> Iterator[None]:
        deadline = time.monotonic() + seconds
        while self._wake.wait(deadline - time.monotonic()):
            yield

    def _add_excerpts(self) -> None:
        entries = self._excerpts_wanted
        if self._answer and self._answer.results and self._answer.request == self._request:
            self._searcher.add_excerpts(self._answer.results, entries)
            self._answered(self._answer)
        if self._excerpts_wanted is entries:
            self._excerpts_wanted = ()
