"""Running one short job in a forked child. Unlike `parallel`, it starts no interpreter and imports nothing."""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Job = TypeVar("Job")
    Result = TypeVar("Result")


def start_in_fork(function: Callable[[Job], Result], job: Job) -> Callable[[], Result | None] | None:
    """A way to wait for the result, which must be plain values and is None after any failure.

    None where a fork is not safe or not possible. The child is never reaped, so only a command that is about to exit
    may call this.
    """
    if sys.platform == "win32" or _has_threads():
        return None
    reading, writing = os.pipe()
    try:
        if os.fork() == 0:
            try:
                os.close(reading)
                result: Any = function(job)
                with open(writing, "wb") as pipe:
                    pipe.write(marshal.dumps(result))
            finally:
                os._exit(0)
    except OSError:
        os.close(reading)
        return None
    finally:
        os.close(writing)
    return lambda: _receive(reading)


def _receive(descriptor: int) -> Any:
    with open(descriptor, "rb") as pipe:
        try:
            return marshal.loads(pipe.read())
        except (EOFError, ValueError):
            return None


def _has_threads() -> bool:
    threading = sys.modules.get("threading")
    return threading is not None and threading.active_count() > 1
