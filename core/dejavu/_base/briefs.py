"""The files from which another agent reads its brief. As an argument, a brief would show in the process list."""

from __future__ import annotations

import os

from dejavu._base.disk import subfolders
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import write_private
from dejavu._base.times import DAY_SECONDS

_KEPT_SECONDS = 7 * DAY_SECONDS


def briefs_folder(env: Environment) -> str:
    return os.path.join(env.state_folder, "briefs")


def save_brief(env: Environment, text: str) -> str:
    """Returns its path. Each has a folder of its own, so that an agent which is let in sees no other."""
    from dejavu._base.text.matching import to_utf8

    prune_briefs(env)
    path = os.path.join(briefs_folder(env), _exclusions_mark(env) + os.urandom(4).hex(), "brief.txt")
    try:
        write_private(path, to_utf8(text + "\n"))
    except OSError as error:
        raise DejavuError(f"cannot write the brief to {path}: {reason(error)}") from error
    return path


def prune_briefs(env: Environment) -> None:
    """Delete the old ones and, as with the index, all that were made before the excluded projects changed."""
    for name in subfolders(briefs_folder(env)):
        folder = os.path.join(briefs_folder(env), name)
        try:
            if not name.startswith(_exclusions_mark(env)) or os.stat(folder).st_mtime < env.clock() - _KEPT_SECONDS:
                delete_briefs(folder)
        except OSError as error:
            env.warn(f"cannot delete {folder}: {reason(error)}")


def delete_briefs(folder: str) -> None:
    import shutil

    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass


def _exclusions_mark(env: Environment) -> str:
    from dejavu._base.text.digest import digest

    return digest(ascii(env.setting("excludedProjects", vital=True) or []))[:8] + "-"
