"""Purging the cache of what was derived from sessions. It is deleted whole."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.files import remove_if_present
from dejavu._index.database import DERIVED_ENDING
from dejavu._index.purge import index_paths
from dejavu._sessions.removal import Removal


def files(env: Environment) -> list[str]:
    return [index + DERIVED_ENDING + ending for index in index_paths(env) for ending in ("", "-journal")]


def purge(env: Environment, removal: Removal) -> None:
    for path in filter(os.path.exists, files(env)):
        remove_if_present(path)
