"""Running batches of work in other processes.

multiprocessing would fork a process that may have threads, or import the caller's main module again, which breaks
a script that uses our API without a main guard. These workers are plain interpreters that talk through pipes.
"""

from __future__ import annotations

import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from dejavu._base.errors import DejavuError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_START = "import sys; sys.path[:] = sys.argv[1:]; from dejavu._base.worker import serve; serve()"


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
                finished.put((batch, *ask(worker, function, batch)))
            except Exception:
                finished.put((batch, False, DejavuError("a worker process stopped before its work was done")))
                return

    processes: list[subprocess.Popen[bytes]] = []
    threads: list[threading.Thread] = []
    try:
        for _ in range(max(1, min(workers, len(batches)))):
            processes.append(start_worker())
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
            reap(process)


def start_worker() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-c", _START, *sys.path]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def ask(worker: subprocess.Popen[bytes], function: Callable[[Batch], Result], batch: Batch) -> tuple[bool, Any]:
    """Whether it succeeded, and its result or error."""
    assert worker.stdin and worker.stdout
    worker.stdin.write(pickle.dumps((function, batch)))
    worker.stdin.flush()
    succeeded, value = pickle.load(worker.stdout)
    return succeeded, value


def reap(worker: subprocess.Popen[bytes]) -> None:
    try:
        worker.__exit__(None, None, None)  # Closes its pipes, and waits.
    except OSError:
        worker.wait()
