"""Goose: its CLI and desktop app share one database."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._base.sqlite import require_columns, selection
from dejavu._sources.base import Resume, is_plain_id
from dejavu._sources.database import DatabaseSource, split_locator, stamp_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

#: For each of its folders: the variable that moves it on Linux and macOS, and the default below home.
_FOLDERS = {"data": ("XDG_DATA_HOME", ".local", "share"), "config": ("XDG_CONFIG_HOME", ".config")}
_ROOT = "GOOSE_PATH_ROOT"


class Goose(DatabaseSource):
    name = "goose"
    title = "Goose"
    start_command = ("goose", "run", "--interactive", "--text")
    scrubber_class = "goose.scrubbing.GooseScrubber"
    rows_reader = "goose.reader.read_session"

    def stores(self, env: Environment) -> list[Store]:
        """A profile is the setting that moved the store, as `NAME=value`."""
        folder, variable = _folder(env, "data")
        usual = os.path.join(env.home, ".local", "share", "goose")
        if not variable and not os.path.isdir(folder) and os.path.isdir(usual):
            folder = usual  # On Windows, a home from WSL or another machine.
        is_moved = folder != usual and variable
        profile = f"{variable}={env.path(variable)}" if is_moved else ""
        return [Store(self.name, os.path.join(folder, "sessions", "sessions.db"), profile)]

    def fingerprints(self, database: sqlite3.Connection) -> dict[str, int]:
        present = require_columns(database, "sessions", "id", "working_dir", "created_at")
        require_columns(database, "messages", "id", "session_id", "role", "content_json", "created_timestamp")
        # An index covers these. A conversation that is rewritten gets new ids.
        totals = database.execute("SELECT session_id, max(id), count(*) FROM messages GROUP BY 1")
        messages = {row[0]: row for row in totals}
        wanted = selection(present, "id", "name", "description", "working_dir", "updated_at", "total_tokens")
        sessions = database.execute(f"SELECT {wanted} FROM sessions")
        return {row[0]: stamp_values(row, messages.get(row[0])) for row in sessions}

    def calling(self, env: Environment) -> list[str]:
        own_id = env.get("AGENT_SESSION_ID")
        return [self.locator(self.stores(env)[0].path, own_id)] if own_id else []

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(_folder(env, "config")[0], "skills")

    def resume(self, session: Session) -> Resume | None:
        own_id = split_locator(session.locator)[1]
        if not is_plain_id(own_id):
            return None
        variable, _, value = session.store.profile.partition("=")
        return Resume(["goose", "session", "--resume", "--session-id", own_id], {variable: value} if value else None)


def _folder(env: Environment, kind: str) -> tuple[str, str]:
    """One of `_FOLDERS`, and the variable that can move it there."""
    if os.path.isabs(env.get(_ROOT)):  # Goose ignores a relative one.
        return os.path.join(env.path(_ROOT), kind), _ROOT
    if os.name == "nt":
        return os.path.join(env.path("APPDATA", "AppData", "Roaming"), "Block", "goose", kind), ""
    return os.path.join(env.path(*_FOLDERS[kind]), "goose"), _FOLDERS[kind][0]
