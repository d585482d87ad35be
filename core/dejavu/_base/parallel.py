"""Running batches of work in other processes.

multiprocessing would fork a process that may have threads, or import the caller's main module again, which breaks
a script that uses our API without a main guard. These workers are plain interpreters that talk through pipes.
"""

from __future__ import annotations

import gc
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from dejavu._base.errors import DejavuError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_START = "import sys; sys.path[:] = sys.argv[1:]; from dejavu._base.parallel import serve; serve()"


def run_batches(
    function: Callable[[Batch], Result], batches: Sequence[Batch], workers: int
) -> Iterator[tuple[Batch, Result]]:
    """Each batch with its result, as they finish. The function must be importable, and the rest picklable."""
    waiting: queue.SimpleQueue[Batch] = queue.SimpleQueue()
    finished: queue.SimpleQueue[tuple[Batch, bool, Any]] = queue.SimpleQueue()
    for batch in batches:
        waiting.put(batch)

    def feed(worker: subprocess.Popen[bytes]) -> None:
        while True:
            try:
                batch = waiting.get_nowait()
            except queue.Empty:
                return
            try:
                finished.put((batch, *_ask(worker, function, batch)))
            except Exception:
                finished.put((batch, False, DejavuError("a worker process stopped before its work was done")))
                return

    processes: list[subprocess.Popen[bytes]] = []
    threads: list[threading.Thread] = []
    try:
        for _ in range(max(1, min(workers, len(batches)))):
            processes.append(_start_worker())
            threads.append(threading.Thread(target=feed, args=(processes[-1],), daemon=True))
            threads[-1].start()
        for _ in batches:
            batch, succeeded, value = finished.get()
            if not succeeded:
                raise value
            yield batch, value
    finally:
        for process in processes:
            process.kill()
        for thread in threads:
            thread.join()
        for process in processes:
            _reap(process)


class StandingWorker:
    """One worker that a long-lived process keeps, so that a short job can run beside its own."""

    def __init__(self) -> None:
        self._process = _start_worker()
        self._turns = ThreadPoolExecutor(1)

    def start(self, function: Callable[[Batch], Result], batch: Batch) -> Callable[[], Result | None]:
        """Returns a way to wait for the result, which is None after any failure."""
        asked = self._turns.submit(_ask, self._process, function, batch)
        return lambda: None if asked.exception() or not asked.result()[0] else asked.result()[1]

    def close(self) -> None:
        self._process.kill()
        self._turns.shutdown()
        _reap(self._process)


def _start_worker() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-c", _START, *sys.path]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _ask(worker: subprocess.Popen[bytes], function: Callable[[Batch], Result], batch: Batch) -> tuple[bool, Any]:
    """Whether it succeeded, and its result or error."""
    assert worker.stdin and worker.stdout
    worker.stdin.write(pickle.dumps((function, batch)))
    worker.stdin.flush()
    succeeded, value = pickle.load(worker.stdout)
    return succeeded, value


def _reap(worker: subprocess.Popen[bytes]) -> None:
    try:
        worker.__exit__(None, None, None)  # Closes its pipes, and waits.
    except OSError:
        worker.wait()


def serve() -> None:
    """A worker's life. It ends when its parent does, since that closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # Decoding makes many objects and few cycles.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, batch = pickle.load(sys.stdin.buffer)
        try:
            reply = pickle.dumps((True, function(batch)))
        except Exception as error:
            reply = pickle.dumps((False, error))
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()
