"""Crush, which keeps a database in each project, and a list of those projects."""

from __future__ import annotations

import os

from dejavu._base.disk import read_file
from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session, Store
from dejavu._base.sqlite import require_columns, selection
from dejavu._sources.base import MALFORMED, Resume, is_plain_id
from dejavu._sources.database import DatabaseSource, stamp_values
from dejavu._sources.files import may_exist

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.results import SkippedStore

DATABASE = "crush.db"
_USUAL_FOLDER = ".crush"
_PROJECTS = "projects.json"


class Crush(DatabaseSource):
    name = "crush"
    title = "Crush"
    shell_variable = "CRUSH"
    scrubber_class = "crush.scrubbing.CrushScrubber"
    rows_reader = "crush.reader.read_session"

    def stores(self, env: Environment) -> list[Store]:
        """The profile of a database that was moved out of `.crush` is the projects that use it, one a line."""
        listing = os.path.join(_data_folder(env), _PROJECTS)
        try:
            projects = _projects_in(listing) if may_exist(env, listing) else {}
        except (OSError, UnreadableError):  # Listing it as a store reports why, if it is there at all.
            projects = {}
        return [
            Store(self.name, os.path.join(folder, DATABASE), "" if _is_usual(folder, users) else "\n".join(users))
            for folder, users in projects.items()
        ] or [Store(self.name, listing)]

    def stamp(self, store: Store) -> int | None:
        return stamp_values(super().stamp(store), store.profile)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        if os.path.basename(store.path) == _PROJECTS:
            _projects_in(store.path)
            return {}
        found = super().list_sessions(store, problems)
        return {locator: stamp_values(stamp, store.profile) for locator, stamp in found.items()}

    def fingerprints(self, database: sqlite3.Connection) -> dict[str, int]:
        present = require_columns(database, "sessions", "id")
        require_columns(database, "messages", "id", "session_id", "role", "parts")
        # A reply grows in its row, whose time is only exact to the second.
        ends = "SELECT max(rowid) AS last, count(*) AS count FROM messages GROUP BY session_id"
        query = f"SELECT session_id, last, count, parts FROM ({ends}) JOIN messages ON messages.rowid = last"
        messages = {row[0]: stamp_values(row) for row in database.execute(query)}
        wanted = selection(present, "id", "title", "updated_at", "prompt_tokens")
        sessions = database.execute(f"SELECT {wanted} FROM sessions")
        return {row[0]: stamp_values(row, messages.get(row[0])) for row in sessions}

    def skills_folder(self, env: Environment) -> str:
        if env.get("CRUSH_SKILLS_DIR"):
            return env.path("CRUSH_SKILLS_DIR")
        return os.path.join(env.path("XDG_CONFIG_HOME", ".config"), "crush", "skills")

    def is_set_up(self, env: Environment) -> bool:
        return os.path.isdir(_data_folder(env)) or super().is_set_up(env)

    def resume(self, session: Session) -> Resume | None:
        if not is_plain_id(session.id):
            return None
        moved = ["--data-dir", os.path.dirname(session.store.path)] if session.store.profile else []
        return Resume(["crush", *moved, "--session", session.id])


def _data_folder(env: Environment) -> str:
    if env.get("CRUSH_GLOBAL_DATA"):
        return env.path("CRUSH_GLOBAL_DATA")
    if os.name == "nt" and not env.get("XDG_DATA_HOME"):
        return os.path.join(env.path("LOCALAPPDATA", "AppData", "Local"), "crush")
    return os.path.join(env.path("XDG_DATA_HOME", ".local", "share"), "crush")


def _is_usual(folder: str, projects: list[str]) -> bool:
    """A session in a subfolder uses the nearest `.crush` above it."""
    above, name = os.path.split(folder)
    return name == _USUAL_FOLDER and all((project + os.sep).startswith(os.path.join(above, "")) for project in projects)


def _projects_in(path: str) -> dict[str, list[str]]:
    """Each folder of data, with the projects that use it."""
    text = read_file(path)
    import json  # Only for those who have Crush.

    try:
        entries = json.loads(text).get("projects") or ()
        pairs = [(entry.get("path", ""), entry.get("data_dir", "")) for entry in entries if isinstance(entry, dict)]
    except MALFORMED as error:
        raise UnreadableError("the list of projects is not valid JSON") from error
    usable = [pair for pair in pairs if all(isinstance(name, str) and name and "\0" not in name for name in pair)]
    projects: dict[str, list[str]] = {}
    for project, folder in sorted(usable):
        projects.setdefault(os.path.normpath(os.path.join(project, folder)), []).append(project)
    return projects
