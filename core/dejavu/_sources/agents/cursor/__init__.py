"""Cursor: the editor's databases, the transcripts that the CLI and the editor write, and the CLI's own chats."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.editors import program_of, user_folders, usual_user_folder
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.lines import LineReader
    from dejavu._sources.scrubbing import Scrubber
    from dejavu._sources.sink import Sink


class Cursor(JsonlSource):
    name = "cursor"
    title = "Cursor"
    keeps_shell = True
    dashes_for_slashes = True
    markers = (".cursor/projects",)
    home_variable = ("CURSOR_CONFIG_DIR", ".cursor")
    start_command = ("cursor-agent",)
    resume_command = ("cursor-agent", "--resume")

    def stores(self, env: Environment) -> list[Store]:
        """The editor's copy of a chat comes first, since its transcript lacks the tools' results."""
        folder = self.path_in(env)
        profile = "" if folder == os.path.join(env.home, ".cursor") else folder
        stores = []
        for user in dict.fromkeys([usual_user_folder(env, "Cursor"), *user_folders(env, ["Cursor"])]):
            stores.append(Store(self.name, os.path.join(user, "globalStorage", "state.vscdb")))
            stores.append(Store(self.name, os.path.join(user, "workspaceStorage"), fallback=True))
        stores += [Store(self.name, os.path.join(folder, name), profile, True) for name in ("chats", "projects")]
        config = env.path("XDG_CONFIG_HOME", ".config")
        # Where that variable is set, the CLI keeps its chats below it, and its transcripts as usual.
        if "cursor" in env.names_in(config) and not profile:
            moved = os.path.join(config, "cursor")
            stores.append(Store(self.name, os.path.join(moved, "chats"), moved, fallback=True))
        return stores

    def stamp(self, store: Store) -> int | None:
        if not is_the_editors(store):
            return None
        from dejavu._sources.agents.cursor.editor_listing import stamp_store

        return stamp_store(store)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        if is_the_editors(store):
            from dejavu._sources.agents.cursor.editor_listing import list_chats

            return list_chats(store, problems)
        from dejavu._sources.agents.cursor.listing import list_cli_sessions

        return list_cli_sessions(store, problems)

    def identify(self, session: Session) -> None:
        folder, name = os.path.split(session.locator)
        session.id = os.path.basename(folder) if name == "store.db" else os.path.splitext(name)[0]
        if os.path.basename(folder) == "subagents":
            parent = os.path.basename(os.path.dirname(folder))
            session.subagent = True
            session.parent = "" if parent == "agent-transcripts" else parent

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        locator = sink.session.locator
        if locator.startswith("cursor://") or locator.endswith(".vscdb"):
            from dejavu._sources.agents.cursor.editor import read_chat

            return read_chat(sink)
        if not locator.endswith((".txt", ".db")):
            return super().read(sink, cursor)
        from dejavu._sources.agents.cursor.blobs import read_blobs
        from dejavu._sources.agents.cursor.plain import read_plain_transcript

        self.identify(sink.session)
        return read_blobs(sink) if locator.endswith(".db") else read_plain_transcript(sink)

    def reader(self, sink: Sink, state: Any) -> LineReader:
        from dejavu._sources.agents.cursor.reader import CursorReader

        return CursorReader(sink, state)

    def files_of(self, session: Session) -> list[str]:
        return [] if is_the_editors(session.store) else super().files_of(session)

    def side_paths(self, session: Session) -> list[str]:
        from dejavu._sources.agents.cursor.listing import chat_folder

        folder = chat_folder(session.store, session.id)
        return [os.path.join(folder, name) for name in ("store.db", "store.db-wal", "meta.json") if folder]

    def guess_folder(self, session: Session) -> str:
        return super().guess_folder(session) if os.path.basename(session.store.path) == "projects" else ""

    def skills_folder(self, env: Environment) -> str:
        return os.path.join(env.home, ".cursor", "skills")

    def resume(self, session: Session) -> Resume | None:
        return None if is_the_editors(session.store) else super().resume(session)

    def editor(self, session: Session) -> str:
        return "cursor" if is_the_editors(session.store) and program_of(session.store.path) else ""

    def scrubber(self, env: Environment, store: Store) -> Scrubber:
        from dejavu._sources.agents.cursor.scrubbing import CursorScrubber, EditorScrubber

        return EditorScrubber(env, store) if is_the_editors(store) else CursorScrubber(env, store)


def is_the_editors(store: Store) -> bool:
    return store.path.endswith((".vscdb", "workspaceStorage"))
