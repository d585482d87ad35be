"""The stores that we know of and do not read, so that `doctor` can say why their sessions are missing."""

from __future__ import annotations

import os
from collections.abc import Iterator

from dejavu._base.disk import has_content, subfolders
from dejavu._base.environment import Environment
from dejavu._sources.discovery import homes
from dejavu._sources.editors import PROGRAMS, user_folders

#: By agent, paths below the home. `*` is any folder.
_IN_HOME = {
    "Zed": (".var/app/dev.zed.Zed/data/zed/threads/threads.db",),
    "Kiro": (".kiro/sessions",),
    "Junie": (".junie/sessions",),
    "Continue": (".continue/sessions",),
    "Kimi CLI": (".kimi/sessions",),
    "Windsurf": (".codeium/windsurf/cascade",),
    "Warp": (
        ".local/state/warp-terminal/warp.sqlite",
        "Library/Group Containers/2BBY89MBSN.dev.warp/Library/Application Support/dev.warp.Warp-Stable/warp.sqlite",
    ),
    "early Copilot CLI": (".copilot/history-session-state",),
}
#: Paths below any system's folder for data.
_IN_DATA = {
    "Zed": ("zed/threads/threads.db", "Zed/threads/threads.db"),
    "Kiro": ("kiro-cli/data.sqlite3",),
    "Warp": ("dev.warp.Warp-Stable/warp.sqlite", "warp/Warp/data/warp.sqlite"),
    "early OpenCode": ("opencode/project/*/storage/session",),
}
#: Paths below an editor's `globalStorage`.
_IN_EDITORS = {"Roo Code": ("rooveterinaryinc.roo-cline/tasks",), "Kiro": ("kiro.kiroagent",)}


def unread_stores(env: Environment) -> list[tuple[str, str]]:
    """The agent's name and the path of each that holds something, in the user's home and the extra ones."""
    others = [Environment({"HOME": home.path}, cwd=home.path, config={}) for home in homes(env) if home.path]
    found: dict[tuple[int, object], tuple[str, str]] = {}
    for there in (env, *others):
        for agent, path in _candidates(there):
            if has_content(path):
                info = os.stat(path)  # Two spellings can lead to one store.
                found.setdefault((info.st_dev, info.st_ino or path), (agent, path))
    return sorted(found.values())


def _candidates(env: Environment) -> Iterator[tuple[str, str]]:
    data = [
        env.path("XDG_DATA_HOME", ".local", "share"),
        os.path.join(env.home, "Library", "Application Support"),
        env.path("LOCALAPPDATA", "AppData", "Local"),
    ]
    editors = [os.path.join(user, "globalStorage") for user in user_folders(env, [*PROGRAMS, "Kiro"])]
    for roots, table in (([env.home], _IN_HOME), (data, _IN_DATA), (editors, _IN_EDITORS)):
        for agent, patterns in table.items():
            yield from ((agent, path) for root in roots for pattern in patterns for path in _paths(root, pattern))
    if env.get("KIRO_HOME"):
        yield "Kiro", os.path.join(env.path("KIRO_HOME"), "sessions")


def _paths(root: str, pattern: str) -> list[str]:
    paths = [root]
    for name in pattern.split("/"):
        paths = [os.path.join(path, each) for path in paths for each in (subfolders(path) if name == "*" else [name])]
    return paths
