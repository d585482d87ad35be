"""When work that can wait may run. Python runs one thread at a time, so until then it would slow the screen."""

from __future__ import annotations

import time

_QUIET_SECONDS = 0.25
_RECHECK_SECONDS = 0.02


class IdleTimer:
    def __init__(self) -> None:
        #: Whether the user is waiting for something, such as a transcript.
        self.is_held_off = False
        self._begins = time.monotonic()

    def note_key(self) -> None:
        self._begins = time.monotonic() + _QUIET_SECONDS

    def seconds_away(self) -> float:
        """0 once it has begun."""
        return max(_RECHECK_SECONDS * self.is_held_off, self._begins - time.monotonic(), 0)

    def wait(self) -> None:
        while away := self.seconds_away():
            time.sleep(away)

    def has_lasted(self, seconds: float) -> bool:
        return not self.is_held_off and time.monotonic() - self._begins >= seconds
