"""Purging the cache of derived numbers. It holds no text, but a short message could be guessed from its hash."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.files import remove_if_present
from dejavu._features.scrub.removal import Removal
from dejavu._index.derived import derived_path


def files(env: Environment) -> list[str]:
    return [derived_path(env), derived_path(env) + "-journal"]


def purge(env: Environment, removal: Removal) -> bool:
    existed = os.path.exists(derived_path(env))
    for path in files(env):
        remove_if_present(path)
    return existed
