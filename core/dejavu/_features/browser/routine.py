"""Work that goes on in a thread of its own for as long as the browser is open."""

from __future__ import annotations

import threading
from collections.abc import Callable

from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.reading_process import ReadingProcess


class Routine:
    """A subclass has a `_step`, or else a `_loop` of its own. Every callback is called in the routine's thread."""

    def __init__(self, history: History, idle: IdleTimer, crashed: Callable[[Exception], object]) -> None:
        self._history = history
        self._idle = idle
        self._crashed = crashed
        self._process = ReadingProcess()
        self._is_stopped = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    @property
    def is_busy(self) -> bool:
        """Whether something that the screen will show is still to come."""
        return False

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Look again for work: the catalog, a status or what is wanted has changed."""
        self._wake.set()

    def stop(self) -> None:
        self._is_stopped = True
        self._wake.set()
        self._process.interrupt()

    def _step(self) -> float | None:
        """Returns the seconds to rest before the next, unless woken. None is without end."""
        raise NotImplementedError

    def _loop(self) -> None:
        while not self._is_stopped:
            self._wake.wait(self._step())
            self._wake.clear()

    def _run(self) -> None:
        try:
            self._loop()
        except Exception as error:
            if not self._is_stopped:
                self._crashed(error)
        finally:
            self._process.end()
            self._history.let_go()
