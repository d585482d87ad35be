"""The history's threads, which refresh, search and fetch outcomes, as the screen's thread meets them."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial

from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from dejavu._base.environment import Environment
from dejavu._base.errors import IndexUnavailableError
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.live import LiveSearch, SearchRequest, SearchResponse
from dejavu._features.browser.outcome_feed import OutcomeFeed
from dejavu._features.browser.search import Searcher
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
        with suppress(IndexUnavailableError):  # The watcher builds or replaces it.
            self.history.load(_FIRST_SESSIONS)

    @property
    def is_busy(self) -> bool:
        return self.watcher.is_busy or self.search.is_busy or self.outcomes.is_busy or bool(self._inbox)

    def recent(self, request: SearchRequest) -> SearchResponse:
        """The answer to an empty query, at once, so that the first paint has rows."""
        return SearchResponse(request, Searcher(self.history).search("", request.newest_first).finished())

    def start(self) -> None:
        self.search.start()
        self.watcher.start()
        self.outcomes.start()

    def stop(self) -> None:
        self.search.stop()
        self.outcomes.stop()
        self.watcher.stop()
        self.history.close()

    def include_output(self) -> None:
        if not self.history.wants_output:
            self.history.wants_output = True
            self.watcher.refresh_soon()

    def _notice_changes(self) -> None:
        self.search.notice_changes()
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
