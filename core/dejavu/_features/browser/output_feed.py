"""Preparing the search in output while the user is away from the keys."""

from __future__ import annotations

import threading
from collections.abc import Callable

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._features.browser.history import History
from dejavu._features.browser.idle import IdleTimer
from dejavu._features.browser.reading_process import ReadingProcess

#: Far longer than a pause in the typing, so that a short visit starts nothing.
AWAY_SECONDS = 5.0
_RECHECK_SECONDS = 0.5


def _step(job: tuple[dict[str, str], int]) -> int | None:
    from dejavu._index.deepening import prepare_output

    variables, after = job
    env = Environment(variables)
    env.max_parallel = 1  # The other cores are for the next key.
    return prepare_output(env, after)


class OutputFeed:
    """A key holds the next step off, and the step under way is in another process."""

    def __init__(self, history: History, idle: IdleTimer, crashed: Callable[[Exception], object]) -> None:
        self._history = history
        self._idle = idle
        self._crashed = crashed
        self._process = ReadingProcess()
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._process.interrupt()

    def _run(self) -> None:
        after: int | None = 0
        try:
            while after is not None and self._wait_for_turn():
                after = self._process.run_apart(_step, (self._history.env.variables, after))
        except (DejavuError, OSError):
            pass  # It only saves time, and the watcher reports what is wrong with the index.
        except Exception as error:
            self._crashed(error)
        finally:
            self._process.end()

    def _wait_for_turn(self) -> bool:
        """False if there will be none."""
        while not (self._history.catalog.is_whole and self._idle.has_lasted(AWAY_SECONDS)):
            if self._stopped.wait(_RECHECK_SECONDS):
                return False
        return not (self._stopped.is_set() or self._history.wants_output or self._history.catalog.has_output)
