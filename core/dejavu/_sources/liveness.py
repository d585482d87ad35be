"""Quick reasons to think that no agent runs. Importing psutil takes as long as a search, so these are asked first."""

from __future__ import annotations

import os
import sys

from dejavu._base.disk import names_in

_COMMAND_BYTES = 4096


def may_live(pid: int) -> bool:
    """False only if the user has no such process."""
    if sys.platform == "win32":  # There `os.kill` would end it.
        return True
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True


def may_run(program: str) -> bool:
    """False only if no process runs a program or a script whose name starts so."""
    if sys.platform != "linux" or "psutil" in sys.modules:
        return True
    for pid in filter(str.isdecimal, names_in("/proc", "")):
        try:
            with open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
                words = file.read(_COMMAND_BYTES).split(b"\0")[:2]
        except OSError:
            continue
        if any(os.path.basename(word).startswith(program.encode()) for word in words):
            return True
    return False
