"""The way in to the graph."""

from __future__ import annotations

import sqlite3
from contextlib import AbstractContextManager

from dejavu._base.environment import Environment
from dejavu._base.userdata import UserData
from dejavu._features.mentor.store import WHOLE_GRAPH


class _Graph(UserData):
    """Opens only once the excluded projects have left it."""

    def __init__(self) -> None:
        super().__init__(WHOLE_GRAPH.file_name, b"DJVG", WHOLE_GRAPH.migrations)

    def read(self, env: Environment) -> AbstractContextManager[sqlite3.Connection]:
        if env.setting("excludedProjects", vital=True) and self.exists(env):
            self.follow_exclusions(env)
        return super().read(env)

    def write(self, env: Environment) -> AbstractContextManager[sqlite3.Connection]:
        if env.setting("excludedProjects", vital=True):
            self.follow_exclusions(env)
        return super().write(env)

    def follow_exclusions(self, env: Environment) -> None:
        from dejavu._features.mentor.excluded import apply_exclusions, is_due

        with super().read(env) as connection:
            if not is_due(env, connection):
                return
        apply_exclusions(env)


GRAPH = _Graph()


def amend(env: Environment) -> AbstractContextManager[sqlite3.Connection]:
    """A write that creates no store, for what has nothing to add to an empty graph."""
    return GRAPH.write(env) if GRAPH.exists(env) else GRAPH.read(env)
