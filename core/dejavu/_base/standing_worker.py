"""A worker process that outlasts its jobs."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from dejavu._base.parallel import Batch, Result, ask, reap, start_worker


class StandingWorker:
    """One worker that a long-lived process keeps, so that a short job can run beside its own."""

    def __init__(self) -> None:
        self._process = start_worker()
        self._turns = ThreadPoolExecutor(1)

    def start(self, function: Callable[[Batch], Result], batch: Batch) -> Callable[[], Result | None]:
        """Returns a way to wait for the result, which is None after any failure."""
        asked = self._turns.submit(ask, self._process, function, batch)
        return lambda: None if asked.exception() or not asked.result()[0] else asked.result()[1]

    def close(self) -> None:
        self._process.kill()
        self._turns.shutdown()
        reap(self._process)
