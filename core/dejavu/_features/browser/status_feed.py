"""Asking every second which sessions are running, in a thread."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable

from dejavu._base.model import Session
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.states import WAITING
from dejavu._sessions.running import running_sessions

POLL_SECONDS = 1.0
#: An agent announces a new session before it writes the transcript, so the stores are listed this many times for it.
_LOOKS_FOR_NEW = 3


class StatusFeed:
    def __init__(
        self,
        history: History,
        idle: IdleTimer,
        changed: Callable[[], object],
        outdated: Callable[[], object],
        crashed: Callable[[Exception], object],
    ) -> None:
        """`outdated` hears that the catalog lacks something that is waited for. All are called in the feed's thread."""
        self._history = history
        self._idle = idle
        self._changed = changed
        self._outdated = outdated
        self._crashed = crashed
        #: The session that the user is reading, whose growth must show at once.
        self.followed: Session | None = None
        #: Until the first answer.
        self.is_busy = True
        self._size: tuple[str, int] | None = None
        self._looks_left = 0
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        try:
            while not self._stopped.is_set():
                self._poll()
                self.is_busy = False
                self._stopped.wait(POLL_SECONDS)
                self._stopped.wait(self._idle.seconds_away())  # Only once, so that typing cannot hold it up.
        except Exception as error:
            self._crashed(error)

    def _poll(self) -> None:
        history = self._history
        before, now = history.processes, running_sessions(history.env)
        if now != before:
            history.processes = now
            self._changed()
            listed = {entry.session.address for entry in history.states.running}
            if any(now[name] != before.get(name) for name in now.keys() - listed) and not self.is_busy:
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
