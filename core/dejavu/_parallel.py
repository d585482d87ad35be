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
from typing import Any, TypeVar

from dejavu._errors import DejavuError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_START = "import sys; sys.path[:] = sys.argv[1:]; from dejavu._parallel import serve; serve()"


def run_batches(
    function: Callable[[Batch], Result], batches: Sequence[Batch], workers: int
) -> Iterator[tuple[Batch, Result]]:
    """Each batch with its result, as they finish. The function must be importable, and the rest picklable."""
    waiting: queue.SimpleQueue[Batch] = queue.SimpleQueue()
    finished: queue.SimpleQueue[tuple[Batch, bool, Any]] = queue.SimpleQueue()
    for batch in batches:
        waiting.put(batch)

    def feed(worker: subprocess.Popen[bytes]) -> None:
        assert worker.stdin and worker.stdout
        while True:
            try:
                batch = waiting.get_nowait()
            except queue.Empty:
                return
            try:
                pickle.dump((function, batch), worker.stdin)
                worker.stdin.flush()
                succeeded, value = pickle.load(worker.stdout)
                finished.put((batch, succeeded, value))
            except Exception:
                finished.put((batch, False, DejavuError("a worker process stopped before its work was done")))
                return

    processes: list[subprocess.Popen[bytes]] = []
    threads: list[threading.Thread] = []
    try:
        for _ in range(max(1, min(workers, len(batches)))):
            command = [sys.executable, "-P", "-c", _START, *sys.path]
            pipe = subprocess.PIPE
            processes.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL))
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
            try:
                process.__exit__(None, None, None)  # Closes its pipes and reaps it.
            except OSError:
                process.wait()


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
