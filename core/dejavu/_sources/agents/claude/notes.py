"""Where Claude Code keeps its notes on each project: `<root>/<project key>/memory/*.md`."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._sources.agents.claude import Claude

#: A project's table of contents, which repeats its other notes.
CONTENTS_NOTE = "MEMORY.md"


def notes_root(env: Environment) -> str:
    return Claude().stores(env)[0].path


def note_folders(root: str) -> dict[str, str]:
    """Each project's key, and the folder that holds its notes if it has any."""
    with os.scandir(root) as entries:
        projects = [entry for entry in entries if entry.name[0] != "." and entry.is_dir(follow_symlinks=False)]
    return {project.name: project.path + os.sep + "memory" for project in projects}


def short_key(key: str, home: str) -> str:
    """Without the home folder. The dashes that remain may or may not have been slashes."""
    home_key = "".join(char if char.isascii() and char.isalnum() else "-" for char in home)
    return "~" if key == home_key else key.removeprefix(home_key + "-").lstrip("-") or key
