"""Keeping a history up to date, in a thread, for as long as the browser is open."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from dejavu._base.errors import DejavuError, IndexUnavailableError, reason
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.routine import Routine

#: A poll waits for a pause in the typing, but not beyond the third.
POLL_SECONDS = 2.0
_MAX_POLL_SECONDS = 15.0
_OVERDUE_SECONDS = 60.0
#: Polling, and reloading during a long build, rest this many times as long as they work.
_POLL_REST = 25
_RELOAD_REST = 6
#: Running agents give every poll work, all day. What the user waits for then is asked for with `refresh_soon`.
_POLL_REST_BESIDE_AGENTS = 250
#: Loaded before all the others, so that a huge history can be searched as soon as an ordinary one.
_RECENT_SESSIONS = 1500
#: The tail of a live session is read too quickly to be worth a progress bar.
_PROGRESS_FROM_SECONDS = 0.3
_STOP_SECONDS = 0.5


class Progress(NamedTuple):
    what: str
    done: int
    total: int


class _StoppedError(Exception):
    """Breaks off a refresh."""


class Watcher(Routine):
    def __init__(
        self, history: History, idle: IdleTimer, changed: Callable[[], object], crashed: Callable[[Exception], object]
    ) -> None:
        """`changed` is called when the catalog or one of the fields here may be new."""
        super().__init__(history, idle, crashed)
        self._changed = changed
        self.progress: Progress | None = None
        #: Why the last refresh failed.
        self.error = ""
        self._wanted = 1
        self._done = 0
        self._began = self._next_reload = 0.0
        history.env.progress = self._report

    @property
    def is_busy(self) -> bool:
        """Whether a refresh that was asked for is still to finish."""
        return self._done < self._wanted

    def refresh_soon(self) -> None:
        self._wanted += 1
        self.wake()

    def stop(self) -> None:
        """Waits a moment, so that a build under way ends its workers."""
        super().stop()
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)

    def _loop(self) -> None:
        with suppress(IndexUnavailableError):  # The refresh builds or replaces it.
            for newest in (_RECENT_SESSIONS, None) if self._history.catalog.entries else ():
                self._history.load(newest)
                self._changed()
        while not self._is_stopped:
            self._wake.clear()
            used = time.thread_time()
            self._refresh()
            self._rest(time.thread_time() - used)

    def _rest(self, worked: float) -> None:
        deadline = time.monotonic() + _OVERDUE_SECONDS
        rest = _POLL_REST_BESIDE_AGENTS if self._history.processes else _POLL_REST
        pause = min(max(POLL_SECONDS, rest * worked), _MAX_POLL_SECONDS)
        while pause > 0 and not self._wake.wait(min(pause, deadline - time.monotonic())):
            pause = min(self._idle.seconds_away(), deadline - time.monotonic())

    def _refresh(self) -> None:
        wanted = self._wanted
        before = (self.error, self._history.skipped)
        self._began = time.monotonic()
        try:
            is_new = self._history.refresh()
            self.error = ""
        except (DejavuError, OSError) as error:
            is_new = False
            self.error = reason(error)
        is_new = is_new or self.is_busy or bool(self.progress) or before != (self.error, self._history.skipped)
        self.progress = None
        if is_new:
            self._changed()
        self._keep_history()
        self._done = wanted

    def _keep_history(self) -> None:
        """The copying runs in a process of its own, so neither typing nor quitting waits for it."""
        env = self._history.env
        if env.archive_wants_attention(can_tell=True):
            from dejavu._features.archive.automatic import start_if_due

            start_if_due(env, can_tell=True)
            if env.warnings:
                self._changed()
        env.oldest_indexed = None

    def _report(self, what: str, done: int, total: int) -> None:
        if self._is_stopped:
            raise _StoppedError
        now = time.monotonic()
        if now - self._began < _PROGRESS_FROM_SECONDS and self._history.catalog.entries:
            return
        self.progress = Progress(what, done, total)
        if now > self._next_reload and (done or not total):
            with suppress(IndexUnavailableError):
                self._history.load(is_filling=True)
            self._next_reload = time.monotonic() + max(0.15, _RELOAD_REST * (time.monotonic() - now))
        elif not total:  # Waiting for another process is reported a hundred times a second.
            return
        self._changed()
