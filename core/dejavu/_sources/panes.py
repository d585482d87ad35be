"""The tmux pane in which a process runs, and that pane's title."""

from __future__ import annotations

import subprocess

import psutil

from dejavu._base.environment import Environment
from dejavu._base.programs import find_program
from dejavu._sources.processes import GONE, kept, lineage_of
from dejavu._sources.running import Pane

_TIMEOUT_SECONDS = 0.5
#: One listing serves all the panes of one poll.
_LISTING_SECONDS = 0.3


def pane_of(env: Environment, process: psutil.Process) -> Pane | None:
    return kept(("pane", process), None, lambda: _find(env, process))


def title_of(env: Environment, pane: Pane) -> str:
    return _listing(env, pane["socket"]).get(pane["id"], (0, ""))[1]


def _find(env: Environment, process: psutil.Process) -> Pane | None:
    try:
        variables = process.environ()
    except GONE:
        return None
    socket = socket_in(variables.get("TMUX", ""))
    name = variables.get("TMUX_PANE", "")
    if not (socket and name):
        return None
    # An editor that was started from a pane passes those variables on to terminals of its own.
    first_process, _ = _listing(env, socket).get(name, (None, ""))
    return {"socket": socket, "id": name} if first_process in lineage_of(process.pid) else None


def socket_in(variable: str) -> str:
    """`TMUX` also holds the server's pid and a session's number."""
    return variable.rsplit(",", 2)[0]


def _listing(env: Environment, socket: str) -> dict[str, tuple[int, str]]:
    """Each pane's first process and title. Listing starts no server."""

    def ask() -> dict[str, tuple[int, str]]:
        if not (tmux := find_program(env, "tmux")):
            return {}
        command = [tmux, "-u", "-S", socket, "list-panes", "-a", "-F", "#{pane_id} #{pane_pid} #{pane_title}"]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS)
        except (OSError, subprocess.TimeoutExpired):
            return {}
        rows = (line.split(" ", 2) for line in done.stdout.decode("utf-8", "replace").split("\n"))
        return {row[0]: (int(row[1]), row[2]) for row in rows if len(row) == 3 and row[1].isdecimal()}

    return kept(("panes", socket), None, ask, _LISTING_SECONDS)
