"""Purging the names and tags that the user gave to sessions."""

from __future__ import annotations

import os
from collections.abc import Iterator

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._sessions.marks import FILE_NAME, change_marks, key_of, read_marks
from dejavu._sessions.removal import Removal


def files(env: Environment) -> list[str]:
    return [os.path.join(env.data_folder, FILE_NAME)]


def count(env: Environment, removal: Removal) -> int:
    """The names and tags that a purge would remove. It names a store that cannot be read, so here that is none."""
    try:
        return sum(len(tags) + has_name for _, tags, has_name in _holding(env, removal))
    except DejavuError:
        return 0


def purge(env: Environment, removal: Removal) -> None:
    for key, tags, has_name in list(_holding(env, removal)):
        change_marks(env, key, remove_tags=tags, name="" if has_name else None)


def _holding(env: Environment, removal: Removal) -> Iterator[tuple[str, list[str], bool]]:
    """Each session's tags that hold the text, and whether its name does."""
    scrubbed = set(map(key_of, removal.sessions))
    for key, marks in read_marks(env).items():
        if removal.everywhere or key in scrubbed:
            tags = [tag for tag in marks.tags if removal.is_in(tag)]
            has_name = removal.is_in(marks.name)
            if tags or has_name:
                yield key, tags, has_name
