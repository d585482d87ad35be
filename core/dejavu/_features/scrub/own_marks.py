"""Purging the names and tags that the user gave to sessions."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._features.scrub.removal import Removal
from dejavu._sessions.marks import FILE_NAME, change_marks, key_of, read_marks


def files(env: Environment) -> list[str]:
    return [os.path.join(env.data_folder, FILE_NAME)]


def purge(env: Environment, removal: Removal) -> bool:
    changed, scrubbed = False, set(map(key_of, removal.sessions))
    for key, marks in read_marks(env).items():
        if not (removal.everywhere or key in scrubbed):
            continue
        tags = [tag for tag in marks.tags if removal.is_in(tag)]
        name = "" if removal.is_in(marks.name) else None
        if tags or name is not None:
            change_marks(env, key, remove_tags=tags, name=name)
            changed = True
    return changed
