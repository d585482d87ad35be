"""Whether an agent is running on a file. One that holds it open would go on writing to the file that we replace."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack

import psutil

from dejavu._base.files import try_lock


def take_locks(paths: Iterable[str], held: ExitStack) -> bool:
    """Take an agent's own locks until `held` closes, so that it cannot start meanwhile. False if it has one."""
    for path in paths:
        try:
            descriptor = os.open(path, os.O_RDONLY)
        except (FileNotFoundError, NotADirectoryError):
            continue
        held.callback(os.close, descriptor)
        if not try_lock(descriptor):
            return False
    return True


def open_for_writing(paths: Collection[str]) -> dict[str, int]:
    """Those of the files that another process has open for writing, with its id.

    On Windows asking is slow and unreliable, but the system refuses to replace such a file.
    """
    if not paths or sys.platform == "win32":
        return {}
    wanted = {os.path.realpath(path): path for path in paths}
    return {wanted[path]: pid for path, pid in _written_files() if path in wanted and pid != os.getpid()}


def _written_files() -> Iterator[tuple[str, int]]:
    """Only Linux tells how a file was opened. Elsewhere a reader counts too."""
    for process in psutil.process_iter():
        try:
            files = process.open_files()
        except (psutil.Error, OSError):  # It has ended, or is another user's.
            continue
        yield from ((file.path, process.pid) for file in files if getattr(file, "mode", "") != "r")
