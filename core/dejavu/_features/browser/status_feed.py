"""Asking every second which sessions are running, in a thread."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from dejavu._base.model import Session
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.routine import Routine
from dejavu._features.browser.states import WAITING
from dejavu._sessions.running import running_sessions

POLL_SECONDS = 1.0
#: An agent announces a new session before it writes the transcript, so the stores are listed this many times for it.
_LOOKS_FOR_NEW = 3


class StatusFeed(Routine):
    def __init__(
        self,
        history: History,
        idle: IdleTimer,
        changed: Callable[[], object],
        outdated: Callable[[], object],
        crashed: Callable[[Exception], object],
    ) -> None:
        """`outdated` hears that the catalog lacks something that is waited for."""
        super().__init__(history, idle, crashed)
        self._changed = changed
        self._outdated = outdated
        #: The session that the user is reading, whose growth must show at once.
        self.followed: Session | None = None
        self._has_polled = False
        self._size: tuple[str, int] | None = None
        self._looks_left = 0

    @property
    def is_busy(self) -> bool:
        return not self._has_polled

    def _step(self) -> float:
        if self._has_polled:
            time.sleep(self._idle.seconds_away())  # Only once, so that typing cannot hold it up.
        self._poll()
        self._has_polled = True
        return POLL_SECONDS

    def _poll(self) -> None:
        history = self._history
        before, now = history.processes, running_sessions(history.env)
        if now != before:
            history.processes = now
            self._changed()
            listed = {entry.session.address for entry in history.states.running}
            if any(now[name] != before.get(name) for name in now.keys() - listed) and self._has_polled:
                self._looks_left = _LOOKS_FOR_NEW
        # The last lines say how a session ended, or what it waits for.
        has_ended = bool(before.keys() - now.keys())
        has_asked = any(it["status"] == WAITING and it != before.get(name) for name, it in now.items())
        if self._has_followed_grown() or has_ended or has_asked or self._looks_left:
            self._looks_left = max(0, self._looks_left - 1)
            self._outdated()

    def _has_followed_grown(self) -> bool:
        if not (session := self.followed):
            return False
        try:
            size = os.path.getsize(session.locator)
        except OSError:  # It is in a database, where only a refresh can tell.
            running = self._history.processes.get(session.address)
            return running is not None and running["status"] == "working"
        before, self._size = self._size, (session.locator, size)
        return size != (before[1] if before and before[0] == session.locator else session.size)
