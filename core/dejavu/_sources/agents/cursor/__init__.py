"""Cursor's CLI."""

from __future__ import annotations

import os

from dejavu._base.disk import subfolders
from dejavu._base.model import Store
from dejavu._base.sqlite import stamp_database
from dejavu._sources.base import Resume
from dejavu._sources.files import stem, walk
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session
    from dejavu._base.results import SkippedStore
    from dejavu._sources.lines import LineReader
    from dejavu._sources.scrubbing import Scrubber
    from dejavu._sources.sink import Sink

CHAT_DATABASE = "store.db"


class Cursor(JsonlSource):
    name, title = "cursor", "Cursor CLI"
    dashes_for_slashes = True
    markers = (".cursor/projects",)
    home_variable = ("CURSOR_CONFIG_DIR", ".cursor")
    start_command = ("cursor-agent",)

    def stores(self, env: Environment) -> list[Store]:
        folder = env.path("CURSOR_CONFIG_DIR", ".cursor")
        moved = folder != os.path.join(env.home, ".cursor")
        return [Store(self.name, os.path.join(folder, "projects"), folder if moved else "")]

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        found: dict[str, int] = {}
        for project in [entry.path for entry in os.scandir(store.path) if entry.is_dir()]:
            found |= walk(store, os.path.join(project, "agent-transcripts"), self.endings, problems)
        chats = {name: project for project in chat_folders(store) for name in subfolders(project)}
        for path, stamp in found.items():
            if (name := stem(path)) in chats:  # The title is kept there.
                found[path] = hash((stamp, stamp_database(os.path.join(chats[name], name, CHAT_DATABASE))))
        return found

    def identify(self, session: Session) -> None:
        folder = os.path.dirname(session.locator)
        session.id = stem(session.locator)
        if os.path.basename(folder) == "subagents":
            parent = os.path.basename(os.path.dirname(folder))
            session.subagent, session.parent = True, "" if parent == "agent-transcripts" else parent

    def reader(self, sink: Sink, state: Any) -> LineReader:
        from dejavu._sources.agents.cursor.reader import CursorReader

        return CursorReader(sink, state)

    def side_paths(self, session: Session) -> list[str]:
        chats = (os.path.join(project, session.id, CHAT_DATABASE) for project in chat_folders(session.store))
        return [path + ending for path in chats for ending in ("", "-wal")]

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(env.home, ".cursor", "skills")

    def resume(self, session: Session) -> Resume | None:
        if session.id.startswith("-"):
            return None
        profile = session.store.profile
        return Resume(["cursor-agent", "--resume", session.id], {"CURSOR_CONFIG_DIR": profile} if profile else None)

    def scrubber(self, env: Environment, store: Store) -> Scrubber:
        from dejavu._sources.agents.cursor.scrubbing import CursorScrubber

        return CursorScrubber(env, store)


def chat_folders(store: Store) -> list[str]:
    """A folder for each project, named by the MD5 of its path, which holds a folder for each chat."""
    chats = os.path.join(os.path.dirname(store.path), "chats")
    return [os.path.join(chats, name) for name in subfolders(chats)]
