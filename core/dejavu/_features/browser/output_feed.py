"""Preparing the search in output while the user is away from the keys."""

from __future__ import annotations

from contextlib import suppress

from dejavu._base.errors import DejavuError
from dejavu._features.browser.reading_process import job_environment
from dejavu._features.browser.routine import Routine

#: Far longer than a pause in the typing, so that a short visit starts nothing.
AWAY_SECONDS = 5.0
_RECHECK_SECONDS = 0.5


def _prepare(job: tuple[dict[str, str], int]) -> int | None:
    from dejavu._index.deepening import prepare_output

    variables, after = job
    return prepare_output(job_environment(variables), after)


class OutputFeed(Routine):
    """A key holds the next step off, and the step under way is in another process."""

    def _loop(self) -> None:
        after: int | None = 0
        with suppress(DejavuError, OSError):  # It only saves time, and the watcher reports what is wrong.
            while after is not None and self._wait_for_turn():
                after = self._process.run_apart(_prepare, (self._history.env.variables, after))

    def _wait_for_turn(self) -> bool:
        """False if there will be none."""
        history = self._history
        while not (self._is_stopped or (history.catalog.is_whole and self._idle.has_lasted(AWAY_SECONDS))):
            self._wake.wait(_RECHECK_SECONDS)
        return not (self._is_stopped or history.wants_output or history.catalog.has_output)
