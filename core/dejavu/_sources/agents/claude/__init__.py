"""Claude Code."""

from __future__ import annotations

import os

from dejavu._base.disk import has_content
from dejavu._base.environment import Environment
from dejavu._base.ids import is_uuid
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.editors import app_folders
from dejavu._sources.files import root_before, stem
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.hooks import Hooks
    from dejavu._sources.retention import Retention
    from dejavu._sources.running import Running
    from dejavu._sources.scrubbing import Scrubber
    from dejavu._sources.sink import Sink

#: In the desktop app's data folder.
COWORK = "local-agent-mode-sessions"
_FROM_WINDOWS_STORE = ("Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude")


class Claude(JsonlSource):
    name = "claude"
    title = "Claude Code"
    dashes_for_slashes = True
    markers = (".claude/projects",)
    session_variables = ("CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID")
    home_variable = ("CLAUDE_CONFIG_DIR", ".claude")
    start_command = ("claude",)
    folder_flag = "--add-dir"
    reader_class = "claude.reader.ClaudeReader"
    scrubber_class = "claude.scrubbing.ClaudeScrubber"
    store_below = ("projects",)
    skills_below = ("skills",)
    cleans_up = True

    def stores(self, env: Environment) -> list[Store]:
        stores = super().stores(env)
        config = env.path("XDG_CONFIG_HOME", ".config")
        # Some early releases kept their folder there.
        if "claude" in env.names_in(config) and (early := os.path.join(config, "claude")) != self.path_in(env):
            stores.append(Store(self.name, os.path.join(early, "projects"), early, fallback=True))
        apps = app_folders(env, ["Claude"])
        if "AppData" in env.names_in(env.home):
            apps.append(os.path.join(env.path("LOCALAPPDATA", "AppData", "Local"), *_FROM_WINDOWS_STORE))
        tasks = filter(os.path.isdir, (os.path.join(app, COWORK) for app in apps))
        return stores + [Store(self.name, path, fallback=True) for path in tasks]

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        if not is_cowork(store):
            return super().list_sessions(store, problems)
        from dejavu._sources.agents.claude.cowork import list_transcripts

        return list_transcripts(store, problems)

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        cursor = super().read(sink, cursor)
        if is_cowork(sink.session.store):
            from dejavu._sources.agents.claude.cowork import describe

            describe(sink.session)
        return cursor

    def identify(self, session: Session) -> None:
        store = session.store
        if is_cowork(store):  # The folders above a task's own store are named by other ids.
            session.store = Store(self.name, projects_of(session))
        super().identify(session)
        session.store = store
        session.subagent = session.subagent or stem(session.locator).startswith("agent-")

    def guess_folder(self, session: Session) -> str:
        return "" if is_cowork(session.store) else super().guess_folder(session)

    def prompt_log(self, store: Store) -> Store | None:
        if not os.path.isfile(path := os.path.join(os.path.dirname(store.path), "history.jsonl")):
            return None
        from dejavu._sources.agents.claude.prompt_log import ClaudePromptLog

        return ClaudePromptLog(store, path).as_store()

    def side_paths(self, session: Session) -> list[str]:
        root = os.path.dirname(projects_of(session))
        task = [os.path.dirname(root) + ".json"] if is_cowork(session.store) else []
        if session.subagent:
            return [session.locator.removesuffix(".jsonl") + ".meta.json", *task]
        name = stem(session.locator)
        todos = os.path.join(root, "todos", f"{name}-agent-{name}.json")
        folders = [os.path.join(root, folder, name) for folder in ("file-history", "tasks") if is_uuid(name)]
        own = [path for path in super().side_paths(session) if not path.endswith(".meta.json")]
        return [*own, *folders, todos, *task]

    def hooks(self, env: Environment) -> Hooks | None:
        from dejavu._sources.agents.claude.hooks import ClaudeHooks

        return ClaudeHooks(self.path_in(env, "settings.json"))

    def retention(self, store: Store) -> Retention:
        from dejavu._sources.agents.claude.cleanup import retention_in
        from dejavu._sources.retention import Retention

        if is_cowork(store):  # Each task has a store of its own, which no later start of the agent cleans up.
            return Retention(float("inf"), True, "")
        return retention_in(os.path.dirname(store.path))

    def shortest_project_retention(self, store: Store) -> float:
        from dejavu._sources.agents.claude.cleanup import shortest_in_projects

        return shortest_in_projects(store.path)

    def running(self, env: Environment, store: Store, only: str, with_panes: bool) -> list[Running]:
        if not has_content(folder := os.path.join(os.path.dirname(store.path), "sessions")):
            return []
        from dejavu._sources.agents.claude.status import running_in

        return running_in(env, folder, only, with_panes)

    def flags_to_move(self, folder: str) -> list[str] | None:
        """It finds a session by its id from anywhere, and works where it is started."""
        return []

    def why_not_resumable(self, session: Session) -> str:
        return "it is a task of Cowork, which only Claude's desktop app continues" if is_cowork(session.store) else ""

    def scrubber(self, env: Environment, store: Store) -> Scrubber:
        from dejavu._sources.agents.claude.scrubbing import CoworkScrubber

        return CoworkScrubber(env, store) if is_cowork(store) else super().scrubber(env, store)

    def resume(self, session: Session) -> Resume | None:
        name = stem(session.locator)
        if not is_uuid(name) or is_cowork(session.store):
            return None
        return Resume(["claude", "--resume", name], self.profile_variables(session), slash_command=f"/resume {name}")


def is_cowork(store: Store) -> bool:
    return store.path.endswith(COWORK)


def projects_of(session: Session) -> str:
    """The `projects` folder that holds a transcript. Each task of Cowork has its own."""
    store = session.store.path
    if not is_cowork(session.store):
        return store
    return store + root_before(session.locator[len(store) :], ".claude/projects")
