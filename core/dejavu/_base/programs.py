"""Finding the programs that we start."""

from __future__ import annotations

import os
import sys

from dejavu._base.environment import Environment

_WINDOWS_SUFFIXES = (".com", ".exe", ".bat", ".cmd")


def find_program(env: Environment, name: str) -> str:
    """The absolute path of a program, or "".

    Only absolute entries of PATH count. `shutil.which` and `subprocess` also take relative ones, and on Windows look
    in the current folder first, so that a cloned repository could supply its own `claude.cmd` or `git.exe`.
    """
    for folder in (env.get("PATH") or os.defpath).split(os.pathsep):
        for file_name in _file_names(name):
            path = os.path.join(folder.strip('"'), file_name)
            if _is_absolute(path) and os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return ""


def _file_names(name: str) -> list[str]:
    if sys.platform == "win32" and not name.lower().endswith(_WINDOWS_SUFFIXES):
        return [name + suffix for suffix in _WINDOWS_SUFFIXES]
    return [name]


def _is_absolute(path: str) -> bool:
    """On Windows, `\\bin` without a drive depends on the current folder too."""
    return os.path.isabs(path) and (sys.platform != "win32" or bool(os.path.splitdrive(path)[0]))
