"""Codex."""

from __future__ import annotations

import os
from collections.abc import Mapping

from dejavu._base.disk import names_in
from dejavu._base.environment import Environment
from dejavu._base.model import Json, Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.files import root_before, stem
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore
    from dejavu._sources.hooks import Hooks
    from dejavu._sources.running import Running

#: The `resume_key` of a rollout in the first layout, which current releases cannot resume.
NOT_RESUMABLE = "-"
ARCHIVE = "archived_sessions"
FOLDERS = ("sessions", ARCHIVE)
LOCKS = "thread-writer-locks"


class Codex(JsonlSource):
    """Live and archived rollouts are one store, since a thread's files can lie in both."""

    name = "codex"
    title = "Codex"
    session_variables = ("CODEX_THREAD_ID", "CODEX_SESSION_ID")
    home_variable = ("CODEX_HOME", ".codex")
    start_command = ("codex",)
    reader_class = "codex.reader.CodexReader"
    scrubber_class = "codex.scrubbing.CodexScrubber"
    skills_below = ("skills",)

    def claim(self, path: str) -> Store | None:
        roots = (root_before(path, f".codex/{folder}") for folder in FOLDERS)
        return next((Store(self.name, os.path.dirname(root)) for root in roots if root), None)

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        from dejavu._sources.agents.codex.rollouts import current_rollouts

        return current_rollouts(store, problems)

    def identify(self, session: Session) -> None:
        from dejavu._sources.agents.codex.rollouts import ids_in_name

        session.id = ids_in_name(session.locator)[0]

    def label_files(self, store: Store) -> list[str]:
        return [os.path.join(store.path, "session_index.jsonl")]

    def labels(self, store: Store) -> dict[str, Json]:
        from dejavu._sources.lines import side_records

        records = side_records(store, self.label_files(store)[0])
        names = {str(record.get("id")): record.get("thread_name") for record in records}
        return {thread: {"title": name} for thread, name in names.items() if isinstance(name, str)}

    def prompt_log(self, store: Store) -> Store | None:
        if not os.path.isfile(path := os.path.join(store.path, "history.jsonl")):
            return None
        from dejavu._sources.agents.codex.prompt_log import CodexPromptLog

        return CodexPromptLog(store, path).as_store()

    def side_paths(self, session: Session) -> list[str]:
        from dejavu._sources.agents.codex.lineage import borrowed_rollouts

        return borrowed_rollouts(session)

    def moved_to(self, store: Store, path: str) -> str:
        from dejavu._sources.agents.codex.rollouts import all_rollouts

        return next((other for other in all_rollouts(store, []) if stem(other) == stem(path)), "")

    def variables_in_call(self, meta: Mapping[str, object]) -> dict[str, str]:
        thread = meta.get("threadId")
        return dict.fromkeys(self.session_variables, thread) if isinstance(thread, str) else {}

    def hooks(self, env: Environment) -> Hooks | None:
        from dejavu._sources.agents.codex.hooks import CodexHooks

        return CodexHooks(self.path_in(env, "hooks.json"))

    def running(self, env: Environment, store: Store, only: str, with_panes: bool) -> list[Running]:
        locks = names_in(os.path.join(store.path, LOCKS), f"{only}.lock")
        if all(name.startswith(".") for name in locks):
            return []
        from dejavu._sources.liveness import may_run

        if not may_run("codex"):
            return []
        from dejavu._sources.agents.codex.status import running_in

        return running_in(env, store, only, with_panes)

    def how_to_release(self, pid: int) -> str:
        from dejavu._sources.agents.codex.status import is_daemon
        from dejavu._sources.processes import living

        if (process := living(pid)) and is_daemon(process):
            return (
                "it lets go about a minute after the session's last terminal is closed and its turn has ended, "
                "or at once on `codex app-server daemon stop`, which stops its other sessions too"
            )
        return ""

    def flags_to_move(self, folder: str) -> list[str] | None:
        """Without the flag it would ask, and offer the folder that is gone."""
        return ["--cd", folder]

    def resume(self, session: Session) -> Resume | None:
        from dejavu._sources.agents.codex.rollouts import ids_in_name

        thread = ids_in_name(session.locator)[0]
        if not thread or session.resume_key == NOT_RESUMABLE:
            return None
        archived = session.locator.startswith(os.path.join(session.store.path, ARCHIVE))
        return Resume(
            ["codex", "resume", thread],
            self.profile_variables(session),
            first=["codex", "unarchive", thread] if archived else None,
            slash_command="" if archived else f"/resume {thread}",
        )
