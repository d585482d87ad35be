"""The processes that started this one, for agents that do not tell their shell which session it belongs to."""

from __future__ import annotations

import os
from collections.abc import Iterator

from dejavu._base.environment import Environment
from dejavu._base.programs import find_program

_MAX_STEPS = 64
_INTERPRETERS = ("node", "bun")
_PROC = "/proc"


def folder_of_ancestor(program: str) -> str:
    """The working folder of the nearest ancestor that runs the program; "" if there is none, or no way to tell."""
    if os.name == "nt":
        return ""
    has_proc = os.path.isdir(f"{_PROC}/self")
    try:
        for pid, words in _from_proc() if has_proc else _from_ps():
            names = [os.path.basename(word).removesuffix(".exe") for word in words[:2]]
            if names[:1] == [program] or (names[1:] == [program] and names[0] in _INTERPRETERS):
                return os.readlink(f"{_PROC}/{pid}/cwd") if has_proc else _folder_from_lsof(pid)
    except (OSError, ValueError, LookupError):
        pass
    return ""


def _from_proc() -> Iterator[tuple[int, list[str]]]:
    pid = os.getppid()
    for _ in range(_MAX_STEPS):
        with open(f"{_PROC}/{pid}/cmdline", "rb") as file:
            yield pid, os.fsdecode(file.read(4096)).split("\0")
        with open(f"{_PROC}/{pid}/stat", "rb") as file:
            pid = int(file.read().rpartition(b")")[2].split()[1])


def _from_ps() -> Iterator[tuple[int, list[str]]]:
    rows = (line.split() for line in _output("ps", "-axo", "pid=,ppid=,command=").split("\n") if line.strip())
    processes = {int(row[0]): row for row in rows}
    pid = os.getppid()
    for _ in range(_MAX_STEPS):
        yield pid, processes[pid][2:]
        pid = int(processes[pid][1])


def _folder_from_lsof(pid: int) -> str:
    lines = _output("lsof", "-a", "-p", str(pid), "-d", "cwd", "-Fn").split("\n")
    return next((line[1:] for line in lines if line.startswith("n")), "")


def _output(program: str, *words: str) -> str:
    import subprocess

    command = [find_program(Environment(), program), *words]
    try:
        return os.fsdecode(subprocess.run(command, capture_output=True, timeout=2, stdin=subprocess.DEVNULL).stdout)
    except subprocess.TimeoutExpired:
        return ""
