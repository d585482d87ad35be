"""Where a command may write the file that `-o` names."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.paths import is_within
from dejavu._base.text.matching import to_utf8
from dejavu._base.user_files import rewrite
from dejavu._index.stores import existing_stores
from dejavu._sources.discovery import places


def path_to_write(
    env: Environment, path: str, overwrite: bool, *also_history: str, may_make_folders: bool = False
) -> str:
    """The file behind an absolute path, unless that is history, or exists and may not be replaced."""
    if "\0" in path or not (may_make_folders or os.path.isdir(os.path.dirname(path))):
        raise DejavuError(f"cannot write {path}: there is no such folder")
    real = os.path.realpath(path)
    histories = [*also_history, env.archive_folder, *(store.path for store in (*places(env), *existing_stores(env)))]
    if any(is_within(real, os.path.realpath(history)) for history in histories):
        raise DejavuError(f"{path} lies in an agent's history, which dejavu never writes to")
    if os.path.lexists(path) and not (overwrite and os.path.isfile(path)):
        remedy = "choose another name, or pass --force" if os.path.isfile(path) else "name a regular file"
        raise DejavuError(f"{path} exists: {remedy}")
    return real


def write_private(env: Environment, path: str, text: str, overwrite: bool, *also_history: str) -> str:
    """Write a document that only the user can read, and return its whole path."""
    path = env.expand(path)
    real = path_to_write(env, path, overwrite, *also_history)
    try:
        rewrite(real, to_utf8(text + "\n"), private=True)
    except OSError as error:
        raise DejavuError(f"cannot write {path}: {reason(error)}") from error
    return path
