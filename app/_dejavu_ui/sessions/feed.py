"""The history's threads, which refresh, search and fetch what rows say, as the screen's thread meets them."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial

from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from dejavu._base.environment import Environment
from dejavu._base.errors import IndexUnavailableError
from dejavu._base.model import Session
from dejavu._features.browser.ending_feed import EndingFeed
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.live import LiveSearch, SearchRequest, SearchResponse
from dejavu._features.browser.outcome_feed import OutcomeFeed
from dejavu._features.browser.output_feed import OutputFeed
from dejavu._features.browser.search import Searcher
from dejavu._features.browser.status_feed import StatusFeed
from dejavu._features.browser.subjects import Subject, subject_around
from dejavu._features.browser.tie_feed import TieFeed
from dejavu._features.browser.watching import Watcher

#: More than a screen holds.
_FIRST_SESSIONS = 100


class Feed:
    def __init__(
        self,
        env: Environment,
        owner: Widget,
        answered: Callable[[SearchResponse], None],
        changed: Callable[[], None],
        learned: Callable[[], None],
    ) -> None:
        self._owner = owner
        self._changed = changed
        self._inbox: deque[Callable[[], object]] = deque()
        self.history = History(copy(env))  # With a copy, progress in other tabs' work is not taken for ours.
        self.idle = IdleTimer()
        self.search = LiveSearch(
            self.history, self.idle, lambda answer: self._send(partial(answered, answer)), self._crashed
        )
        self.watcher = Watcher(self.history, self.idle, self._notice_changes, self._crashed)
        self.outcomes = OutcomeFeed(self.history, self.idle, lambda: self._send(learned), self._crashed)
        self._ties = TieFeed(self.history, self.idle, self.search.repeat, self._crashed)
        self.endings = EndingFeed(self.history, self.idle, self.search.wake, self._crashed)
        self.status = StatusFeed(self.history, self.idle, self._notice_status, self.watcher.refresh_soon, self._crashed)
        output = OutputFeed(self.history, self.idle, self._crashed)
        #: Each comes before those that it gives work to.
        self._routines = (self.watcher, self.status, self._ties, self.endings, self.search, self.outcomes, output)
        with suppress(IndexUnavailableError):  # The watcher builds or replaces it.
            self.history.load(_FIRST_SESSIONS)

    @property
    def is_busy(self) -> bool:
        return any(routine.is_busy for routine in self._routines) or bool(self._inbox)

    def recent(self, request: SearchRequest) -> SearchResponse:
        """The answer to an empty query, at once, so that the first paint has rows."""
        return SearchResponse(request, Searcher(self.history).search("", request.newest_first).finished())

    def start(self) -> None:
        for routine in self._routines:
            routine.start()

    def stop(self) -> None:
        for routine in reversed(self._routines):  # The watcher last, since that may take a moment.
            routine.stop()
        self.history.close()

    def subject_around(self, session: Session) -> Subject | None:
        links = self.history.links
        if not (entry := links.catalog.by_locator.get(session.locator)):
            return None
        entry = links.catalog.parents.get(entry, entry)
        outcome = self.outcomes.of(entry)
        return subject_around(links, entry, outcome.branches if outcome else ())

    def include_output(self) -> None:
        if not self.history.wants_output:
            self.history.wants_output = True
            self.watcher.refresh_soon()

    def _notice_status(self) -> None:
        self.search.wake()
        self.endings.wake()

    def _notice_changes(self) -> None:
        self._notice_status()
        self._ties.wake()
        self._send(self._changed)

    def _crashed(self, error: Exception) -> None:
        self._send(lambda: browser_of(self._owner).crash(error))

    def _send(self, call: Callable[[], object]) -> None:
        self._inbox.append(call)
        with suppress(RuntimeError):  # The app has closed its event loop.
            self._owner.call_later(self._deliver)

    def _deliver(self) -> None:
        while self._inbox:
            self._inbox.popleft()()
