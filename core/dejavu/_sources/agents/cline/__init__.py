"""Cline: the sessions of its CLI and newer extension, and the tasks of the older extension."""

from __future__ import annotations

import os

from dejavu._base.disk import files_below, stamp_files, subfolders
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume, Source, is_plain_id
from dejavu._sources.editors import PROGRAMS, program_of, user_folders
from dejavu._sources.files import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink

MESSAGES = ".messages.json"
_TASK = "api_conversation_history.json"
_EXTENSION = "saoudrizwan.claude-dev"


class Cline(Source):
    name = "cline"
    title = "Cline"
    keeps_shell = True
    home_variable = ("CLINE_DIR", ".cline")
    scrubber_class = "cline.scrubbing.ClineScrubber"
    skills_below = ("skills",)

    def stores(self, env: Environment) -> list[Store]:
        data = self.path_in(env, "data")
        data = env.path("CLINE_DATA_DIR") if env.get("CLINE_DATA_DIR") else data
        sessions = os.path.join(data, "sessions")
        sessions = env.path("CLINE_SESSION_DATA_DIR") if env.get("CLINE_SESSION_DATA_DIR") else sessions
        profile = "" if data == os.path.join(env.home, ".cline", "data") else data
        users = user_folders(env, PROGRAMS)
        older = [data, *(os.path.join(folder, "globalStorage", _EXTENSION) for folder in users)]
        # The newer extension imports a task under its old id.
        tasks = [Store(self.name, os.path.join(folder, "tasks"), fallback=True) for folder in older]
        return [Store(self.name, sessions, profile), *tasks]

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        if holds_tasks(store):
            return list_tasks(store)
        found = walk(store, store.path, (MESSAGES,), problems)
        return {path: hash((stamp, stamp_files(manifest_of(path)))) for path, stamp in found.items()}

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        from dejavu._sources.agents.cline.reader import read_session
        from dejavu._sources.agents.cline.tasks import read_task

        return read_session(sink) if sink.session.locator.endswith(MESSAGES) else read_task(sink)

    def files_of(self, session: Session) -> list[str]:
        return [session.locator] if session.subagent else with_side_files(session.locator)

    def resume(self, session: Session) -> Resume | None:
        if not session.locator.endswith(MESSAGES) or not is_plain_id(session.id):
            return None
        profile = session.store.profile
        return Resume(["cline", "--id", session.id], {"CLINE_DATA_DIR": profile} if profile else None)

    def editor(self, session: Session) -> str:
        return program_of(session.store.path)


def holds_tasks(store: Store) -> bool:
    return os.path.basename(store.path) == "tasks"


def list_tasks(store: Store) -> dict[str, int]:
    paths = (os.path.join(store.path, name, _TASK) for name in subfolders(store.path))
    return {path: stamp_files(path) for path in paths if os.path.exists(path)}


def with_side_files(messages: str) -> list[str]:
    sides = (path for path in files_below(os.path.dirname(messages)) if not path.endswith(MESSAGES))
    return list(dict.fromkeys([messages, *(path for path in sides if path.endswith(".json"))]))


def manifest_of(messages: str) -> str:
    """The file with a session's title and folder. Its subagents share it."""
    folder = os.path.dirname(messages)
    return os.path.join(folder, os.path.basename(folder) + ".json")
