"""Quick reasons to think that no agent runs. Importing psutil takes as long as a search, so these are asked first."""

from __future__ import annotations

import os
import sys
import time

from dejavu._base.disk import names_in

_COMMAND_BYTES = 4096
#: One listing serves all the cards of a result.
_LISTING_SECONDS = 0.5


class _Listing:
    commands = b""
    until = 0.0


_listed = _Listing()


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
    if time.monotonic() > _listed.until:
        _listed.commands = b"".join(map(_command_of, filter(str.isdecimal, names_in("/proc", ""))))
        _listed.until = time.monotonic() + _LISTING_SECONDS
    return b"/" + program.encode() in _listed.commands


def _command_of(pid: str) -> bytes:
    """The last names of its first two words, each after a slash."""
    try:
        descriptor = os.open(f"/proc/{pid}/cmdline", os.O_RDONLY)
        try:
            words = os.read(descriptor, _COMMAND_BYTES).split(b"\0", 2)[:2]
        finally:
            os.close(descriptor)
    except OSError:
        return b""
    return b"".join(b"/" + word.rpartition(b"/")[2] for word in words)
