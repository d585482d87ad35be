"""Starting a dejavu command that outlives this process."""

from __future__ import annotations

import sys

from dejavu._base.environment import Environment


def own_program(*words: str) -> list[str]:
    """`-P` keeps a `dejavu` folder in the repository from being run in our place."""
    return [sys.executable, "-P", "-m", "dejavu", *words]


def start_in_background(env: Environment, folder: str, *words: str) -> None:
    """It gets none of our streams, so whoever reads them to their end does not wait for it."""
    import subprocess  # A hook after a command has no use for it.

    # A process without any console would open a window for each child, such as a virtual environment's Python.
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    nowhere = subprocess.DEVNULL
    subprocess.Popen(
        own_program(*words),
        env=env.variables,
        cwd=folder,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
        creationflags=hidden,
    )
