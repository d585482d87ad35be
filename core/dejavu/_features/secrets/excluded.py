"""Which of the files that `secrets` scans belong to an excluded project."""

from __future__ import annotations

import re

from dejavu._base.environment import Environment
from dejavu._index.query import query_index
from dejavu._index.remembered import excluded_in
from dejavu._sources import SOURCES
from dejavu._sources.excluded import Exclusions

#: A shorter id, such as a number, could be any file's name.
_ID_CHARS = 8


class ExcludedFiles:
    def __init__(self, env: Environment, exclusions: Exclusions) -> None:
        self._exclusions = exclusions
        sessions, _ = query_index(env, list(SOURCES), lambda view: excluded_in(view.connection), needs_store=False)
        self._locators = {session.locator for session in sessions}
        self._ids = {session.id for session in sessions if len(session.id) >= _ID_CHARS and not session.part}

    def holds(self, path: str) -> bool:
        """Agents name a side file, or its folder, after the session or the project."""
        if path in self._locators or any(session_id in path for session_id in self._ids):
            return True
        return any(self._exclusions.cover_key(name) for name in re.split(r"[/\\]", path) if name.startswith("-"))
