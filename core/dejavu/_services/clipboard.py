"""The clipboard, by the ways that a terminal's own escape sequence (OSC 52) does not cover."""

from __future__ import annotations

import subprocess
import sys

from dejavu._base.environment import Environment
from dejavu._base.programs import find_program

_WAIT_SECONDS = 3


def copy_natively(env: Environment, text: str) -> bool:
    """Hand the text to tmux and to the desktop. True only if the desktop's tool took it: the rest cannot be checked."""
    # By default tmux drops a program's OSC 52, but with -w, new in 3.2, it sends one itself.
    if env.get("TMUX") and not _feed(env, ["tmux", "load-buffer", "-w", "-"], text):
        _feed(env, ["tmux", "load-buffer", "-"], text)
    return any(_feed(env, command, text) for command in _desktop_tools(env))


def _desktop_tools(env: Environment) -> list[list[str]]:
    if env.get("SSH_CONNECTION") or env.get("SSH_TTY"):  # This machine's desktop is not the user's.
        return []
    tools = [["pbcopy"]] if sys.platform == "darwin" else []
    if sys.platform == "win32" or env.get("WSL_DISTRO_NAME"):
        tools.append(["clip.exe"])
    if env.get("WAYLAND_DISPLAY"):
        tools.append(["wl-copy"])
    if env.get("DISPLAY"):
        tools += [["xclip", "-selection", "clipboard"], ["xsel", "-ib"]]
    return tools


def _feed(env: Environment, command: list[str], text: str) -> bool:
    program = find_program(env, command[0])
    if not program:
        return False
    data = text.encode("utf-16-le" if command[0] == "clip.exe" else "utf-8", "replace")
    variables = env.variables | ({"LC_ALL": "en_US.UTF-8"} if command[0] == "pbcopy" else {})  # Or it reads MacRoman.
    try:
        # The X11 and Wayland tools leave a child behind, which would hold a pipe open.
        quiet = subprocess.DEVNULL
        done = subprocess.run(
            [program, *command[1:]], input=data, stdout=quiet, stderr=quiet, env=variables, timeout=_WAIT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
