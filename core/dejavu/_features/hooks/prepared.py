"""What the catch-up has worked out for the hooks, one small file for each repository. It is a cache.

A hook reads nothing else of the history, so its cost does not grow with that.
"""

from __future__ import annotations

import json
import os

from dejavu._base.disk import files_below, side_bytes
from dejavu._base.environment import Environment
from dejavu._base.files import remove_if_present, write_private
from dejavu._base.paths import system_key
from dejavu._base.text.digest import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.hooks.results import Preparation, RepositoryNotes

_VERSION = 1
#: The file that says when all were last brought up to date.
LAST_PREPARATION = "all"


def name_for(repository: str) -> str:
    return digest(ascii(system_key(os.path.realpath(repository))))


def conditions(env: Environment) -> str:
    """Notes that were made under others are not used, so a project is not told of once it is excluded."""
    return digest(str(_VERSION), json.dumps(env.setting("excludedProjects", vital=True)))


def notes_of(env: Environment, repository: str) -> RepositoryNotes | None:
    return _read(env, name_for(repository))  # type: ignore[return-value]


def last_preparation(env: Environment) -> Preparation | None:
    return _read(env, LAST_PREPARATION)  # type: ignore[return-value]


def save(env: Environment, name: str, notes: RepositoryNotes | Preparation) -> None:
    write_private(os.path.join(env.hook_notes_folder, name), json.dumps(notes).encode())


def drop(env: Environment) -> None:
    for path in files_below(env.hook_notes_folder):
        remove_if_present(path)


def _read(env: Environment, name: str) -> object:
    try:
        notes = json.loads(side_bytes(os.path.join(env.hook_notes_folder, name)))
    except ValueError:
        return None
    return notes if notes["conditions"] == conditions(env) else None


def changed_since(paths: list[str], moment: float, own_id: str) -> list[str]:
    """Those of these transcripts, and of the entries of these folders, that changed or went. Not the caller's own."""
    changed = []
    for path in paths:
        try:
            if os.stat(path).st_mtime < moment:
                continue
            inside = list(os.scandir(path)) if os.path.isdir(path) else None
            changed += [path] if inside is None else [it.path for it in inside if it.stat().st_mtime >= moment]
        except OSError:
            changed += [] if path.endswith("-wal") else [path]  # SQLite moves a log into its database.
    return [path for path in changed if not own_id or own_id[:8] not in os.path.basename(path)]
