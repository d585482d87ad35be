"""Whether an agent is running on a file. One that holds it open would go on writing to the file that we replace."""

from __future__ import annotations

import os
import stat
import subprocess
import sys
from collections.abc import Collection, Iterable
from contextlib import ExitStack

from dejavu._base.environment import Environment
from dejavu._base.files import try_lock
from dejavu._base.programs import find_program

_PROC = "/proc"
_LSOF_SECONDS = 20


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

    Windows has no way to ask, but refuses to replace such a file.
    """
    if not paths or sys.platform == "win32":
        return {}
    wanted = {os.path.realpath(path): path for path in paths}
    found = _from_proc() if os.path.isdir(f"{_PROC}/self/fd") else _from_lsof(wanted)
    return {wanted[path]: pid for path, pid in found if path in wanted and pid != os.getpid()}


def _from_proc() -> Iterable[tuple[str, int]]:
    for pid in filter(str.isdecimal, os.listdir(_PROC)):
        try:
            links = [f"{_PROC}/{pid}/fd/{name}" for name in os.listdir(f"{_PROC}/{pid}/fd")]
        except OSError:  # It has ended, or is another user's.
            continue
        for link in links:
            try:
                if os.lstat(link).st_mode & stat.S_IWUSR:
                    yield os.readlink(link), int(pid)
            except OSError:
                continue


def _from_lsof(paths: Iterable[str]) -> Iterable[tuple[str, int]]:
    try:
        command = [find_program(Environment(), "lsof"), "-w", "-Fpan", "--", *paths]
        listing = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_LSOF_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        return
    fields: dict[str, str] = {}
    for line in os.fsdecode(listing).split("\n"):
        fields[line[:1]] = line[1:]
        if line.startswith("n") and fields.get("a") in ("w", "u"):
            yield fields["n"], int(fields["p"])
