"""Asking the system about agents' processes. A poll comes every second, so slow answers are kept for a while."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar, cast

import psutil

Answer = TypeVar("Answer")

#: What asking about a process raises once it has ended, or if it is another user's.
GONE = (psutil.Error, OSError)
#: The longest that an answer is kept.
KEPT_SECONDS = 10
_MOST_KEPT = 512

_kept: dict[object, tuple[object, float, object]] = {}


def kept(question: object, version: object, ask: Callable[[], Answer], seconds: float = KEPT_SECONDS) -> Answer:
    """The last answer to the question, unless that is too old or was for another version."""
    known = _kept.get(question)
    if known is None or known[0] != version or time.monotonic() > known[1]:
        if len(_kept) > _MOST_KEPT:
            _kept.clear()
        answer = ask()
        known = _kept[question] = (version, time.monotonic() + seconds, answer)
    return cast(Answer, known[2])


def living(pid: int) -> psutil.Process | None:
    """One that was killed stays in the table until its parent has noticed."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process
    except (*GONE, ValueError, OverflowError):
        return None


def named(program: str, version: object) -> list[psutil.Process]:
    """The processes whose name starts so. They are looked for again when the version changes."""

    def scan() -> list[psutil.Process]:
        return [it for it in psutil.process_iter() if _asked(it.name, "").lower().startswith(program)]

    return [process for process in kept(("named", program), version, scan) if process.is_running()]


def arguments_of(process: psutil.Process) -> list[str]:
    return kept(("arguments", process), None, lambda: _asked(process.cmdline, []))


def files_of(process: psutil.Process, version: object = None) -> list[str]:
    """The real paths of the files that it has open."""
    if sys.platform == "win32":
        count = _asked(process.num_handles, 0)
    else:
        count = _asked(process.num_fds, 0)

    def paths() -> list[str]:
        return [file.path for file in process.open_files()]

    return kept(("files", process), (count, version), lambda: _asked(paths, []))


def started_at(process: psutil.Process) -> float:
    return _asked(process.create_time, 0.0)


def lineage_of(pid: int) -> list[int]:
    """The process and its ancestors."""
    process = living(pid)
    return _asked(lambda: [pid, *(parent.pid for parent in process.parents())], [pid]) if process else []


def is_ancestor(pid: int) -> bool:
    return pid in lineage_of(os.getpid())


def _asked(ask: Callable[[], Answer], otherwise: Answer) -> Answer:
    try:
        return ask()
    except GONE:
        return otherwise
