"""Going to a running session's tmux pane without leaving the browser."""

import subprocess

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._sessions.way_back import WayBack

_TIMEOUT_SECONDS = 5


def can_switch(way: WayBack) -> bool:
    """Only inside the same tmux. From elsewhere, attaching takes this terminal."""
    return way.kind == "attach" and "switch-client" in way.launch.resume.arguments


def switch(env: Environment, way: WayBack) -> None:
    command = [way.launch.check(), *way.launch.resume.arguments[1:]]
    try:
        done = subprocess.run(
            command, env=env.variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise DejavuError("tmux did not answer") from error
    if done.returncode:
        raise DejavuError(f"tmux could not go to the pane: {done.stderr.decode('utf-8', 'replace').strip()}")
