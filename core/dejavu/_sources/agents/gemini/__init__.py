"""Gemini CLI."""

from __future__ import annotations

import os

from dejavu._base.disk import stamp_files
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.files import walk
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.hooks import Hooks
    from dejavu._sources.retention import Retention
    from dejavu._sources.sink import Sink

#: Its sandbox on macOS may not write to the usual folder.
_SANDBOXED = os.path.join(".cache", ".gemini")


class Gemini(JsonlSource):
    name = "gemini"
    title = "Gemini CLI"
    endings = (".jsonl", ".json")
    markers = (".gemini/tmp",)
    shell_variable = "GEMINI_CLI"
    home_variable = ("GEMINI_CLI_HOME",)
    start_command = ("gemini", "--prompt-interactive")
    resume_command = ("gemini", "--resume")
    folder_flag = "--include-directories"
    reader_class = "gemini.reader.GeminiReader"
    scrubber_class = "gemini.scrubbing.GeminiScrubber"
    store_below = (".gemini", "tmp")
    skills_below = (".gemini", "skills")
    cleans_up = True

    def stores(self, env: Environment) -> list[Store]:
        stores = super().stores(env)
        if os.path.isdir(sandboxed := self.path_in(env, _SANDBOXED, "tmp")):
            stores.append(Store(self.name, sandboxed, stores[0].profile, fallback=True))
        return stores

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        found: dict[str, int] = {}
        for project in [entry.path for entry in os.scandir(store.path) if entry.is_dir()]:
            chats = walk(store, os.path.join(project, "chats"), self.endings, problems)
            naming = _stamp_naming(project)
            found |= {path: hash((stamp, naming)) for path, stamp in chats.items()}
        # Resuming an older `.json` session copies it to `.jsonl`.
        return {path: stamp for path, stamp in found.items() if path + "l" not in found}

    def identify(self, session: Session) -> None:
        folders = os.path.dirname(session.locator)[len(session.store.path) + 1 :].split(os.sep)
        if len(folders) > 2:  # <project>/chats/<parent's id>
            session.subagent = True
            session.parent = folders[-1]

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        if not sink.session.locator.endswith(".json"):
            return super().read(sink)
        from dejavu._sources.agents.gemini.reader import read_document

        self.identify(sink.session)
        read_document(sink)
        return None

    def side_paths(self, session: Session) -> list[str]:
        project = os.path.join(session.store.path, session.locator[len(session.store.path) + 1 :].partition(os.sep)[0])
        return [os.path.join(project, ".project_root"), os.path.join(project, "tool-outputs", f"session-{session.id}")]

    def retention(self, store: Store) -> Retention:
        from dejavu._sources.agents.gemini.cleanup import retention_in

        folder = os.path.dirname(store.path)
        return retention_in(folder.removesuffix(_SANDBOXED) + ".gemini" if _is_sandboxed(store) else folder)

    def shortest_project_retention(self, store: Store) -> float:
        from dejavu._sources.agents.gemini.cleanup import shortest_in_projects

        return shortest_in_projects(store.path)

    def idle_since(self, path: str) -> float:
        from dejavu._sources.agents.gemini.cleanup import last_updated

        return last_updated(path) or super().idle_since(path)

    def is_set_up(self, env: Environment) -> bool:
        # The folder alone may be Antigravity's.
        return os.path.exists(self.path_in(env, ".gemini", "settings.json"))

    def hooks(self, env: Environment) -> Hooks | None:
        from dejavu._sources.agents.gemini.hooks import GeminiHooks

        return GeminiHooks(self.path_in(env, ".gemini", "settings.json"))

    def why_not_resumable(self, session: Session) -> str:
        return "Gemini CLI finds it only from within its sandbox on macOS" if _is_sandboxed(session.store) else ""


def _is_sandboxed(store: Store) -> bool:
    return os.path.dirname(store.path).endswith(os.sep + _SANDBOXED)


def _stamp_naming(project: str) -> int:
    """Of the files that say which folder a project is."""
    if os.path.exists(marker := os.path.join(project, ".project_root")):
        return stamp_files(marker)
    settings = os.path.dirname(os.path.dirname(project))
    return stamp_files(os.path.join(settings, "projects.json"), os.path.join(settings, "trustedFolders.json"))
