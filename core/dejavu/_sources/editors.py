"""Where the editors that derive from VS Code keep their data, and the command that starts each."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from dejavu._base.environment import Environment

#: By the name of the editor's folder.
PROGRAMS = {
    "Code": "code",
    "Code - Insiders": "code-insiders",
    "VSCodium": "codium",
    "Cursor": "cursor",
    "Windsurf": "windsurf",
}


def user_folders(env: Environment, editors: Iterable[str]) -> list[str]:
    """Each editor's `User` folder as this system has it, whether or not it exists. Then those of other systems that do.

    A home that was synced or mounted may come from any system.
    """
    by_system = {
        "linux": env.path("XDG_CONFIG_HOME", ".config"),
        "darwin": os.path.join(env.home, "Library", "Application Support"),
        "win32": env.path("APPDATA", "AppData", "Roaming"),
    }
    own = by_system.pop(sys.platform, "") or by_system.pop("linux")
    roots = [own, *filter(os.path.isdir, by_system.values())]
    folders = [(root, f"{root}{os.sep}{editor}{os.sep}User") for root in roots for editor in editors]
    return [folder for root, folder in folders if root == own or os.path.isdir(folder)]


def program_of(path: str) -> str:
    """The command of the editor whose `User` folder holds the path; VS Code's for any other path."""
    editor = os.path.basename((path + os.sep).rpartition(f"{os.sep}User{os.sep}")[0])
    return PROGRAMS.get(editor, "code")
