"""Claude Code."""

from __future__ import annotations

import os

from dejavu._base.disk import has_content
from dejavu._base.environment import Environment
from dejavu._base.ids import is_uuid
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.files import stem
from dejavu._sources.hooks import Hooks
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._sources.retention import Retention
    from dejavu._sources.running import Running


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

    def identify(self, session: Session) -> None:
        super().identify(session)
        session.subagent = session.subagent or stem(session.locator).startswith("agent-")

    def prompt_log(self, store: Store) -> Store | None:
        if not os.path.isfile(path := os.path.join(os.path.dirname(store.path), "history.jsonl")):
            return None
        from dejavu._sources.agents.claude.prompt_log import ClaudePromptLog

        return ClaudePromptLog(store, path).as_store()

    def side_paths(self, session: Session) -> list[str]:
        if session.subagent:
            return [session.locator.removesuffix(".jsonl") + ".meta.json"]
        root = os.path.dirname(session.store.path)
        name = stem(session.locator)
        todos = os.path.join(root, "todos", f"{name}-agent-{name}.json")
        folders = [os.path.join(root, folder, name) for folder in ("file-history", "tasks") if is_uuid(name)]
        own = [path for path in super().side_paths(session) if not path.endswith(".meta.json")]
        return [*own, *folders, todos]

    def hooks(self, env: Environment) -> Hooks | None:
        from dejavu._sources.agents.claude.hooks import ClaudeHooks

        return ClaudeHooks(self.path_in(env, "settings.json"))

    def retention(self, store: Store) -> Retention:
        from dejavu._sources.agents.claude.cleanup import retention_in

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

    def resume(self, session: Session) -> Resume | None:
        name = stem(session.locator)
        if not is_uuid(name):
            return None
        return Resume(["claude", "--resume", name], self.profile_variables(session), slash_command=f"/resume {name}")
