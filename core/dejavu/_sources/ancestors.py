"""The processes that started this one, for agents that do not tell their shell which session it belongs to."""

from __future__ import annotations

import os

from dejavu._sources.liveness import may_run

_INTERPRETERS = ("node", "bun")


def folder_of_ancestor(program: str) -> str:
    """The working folder of the nearest ancestor that runs the program; "" if there is none, or no way to tell."""
    if os.name == "nt" or not may_run(program):
        return ""
    import psutil

    try:
        for process in psutil.Process().parents():
            names = [os.path.basename(word).removesuffix(".exe") for word in process.cmdline()[:2]]
            if names[:1] == [program] or (names[1:] == [program] and names[0] in _INTERPRETERS):
                return process.cwd()
    except (psutil.Error, OSError):
        pass
    return ""
