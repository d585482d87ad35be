"""Qwen Code."""

from __future__ import annotations

import os

from dejavu._base.disk import subfolders
from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.files import folder_in_settings, folders_in, walk
from dejavu._sources.jsonl import JsonlSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink

#: Early releases kept sessions there, as Gemini CLI did.
_OLDER = "tmp"


class Qwen(JsonlSource):
    name = "qwen"
    title = "Qwen Code"
    dashes_for_slashes = True
    markers = (".qwen/projects",)
    shell_variable = "QWEN_CODE"
    home_variable = ("QWEN_HOME", ".qwen")
    start_command = ("qwen", "--prompt-interactive")
    resume_command = ("qwen", "--resume")
    folder_flag = "--include-directories"
    reader_class = "qwen.reader.QwenReader"
    scrubber_class = "qwen.scrubbing.QwenScrubber"
    skills_below = ("skills",)

    def stores(self, env: Environment) -> list[Store]:
        own = self.path_in(env)
        if env.get("QWEN_RUNTIME_DIR"):
            folders = [env.path("QWEN_RUNTIME_DIR")]
        else:  # What it wrote before the setting was made stays behind, and only the variable leads back there.
            moved = folder_in_settings(env, os.path.join(own, "settings.json"), "advanced", "runtimeOutputDir")
            folders = [moved, own] if moved else [own]
        is_usual = folders == [os.path.join(env.home, ".qwen")]
        stores = [Store(self.name, os.path.join(path, "projects"), "" if is_usual else path) for path in folders]
        older = os.path.join(own, _OLDER)  # Today's release has other files there.
        if own in folders and any(os.path.isdir(os.path.join(older, it, "chats")) for it in folders_in(env, older)):
            stores.append(Store(self.name, older, fallback=True))
        return stores

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        if os.path.basename(store.path) != _OLDER:
            found = super().list_sessions(store, problems)
            return {path: stamp for path, stamp in found.items() if not path.endswith(".ledger.jsonl")}
        found = {}
        for project in subfolders(store.path):
            found |= walk(store, os.path.join(store.path, project, "chats"), (".json",), problems)
        return found

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        if _is_older(sink.session):
            from dejavu._sources.agents.qwen.older import read_older

            return read_older(sink)
        return super().read(sink, cursor)

    def side_paths(self, session: Session) -> list[str]:
        if session.subagent:
            return [session.locator.removesuffix(".jsonl") + ".meta.json"]
        return super().side_paths(session)

    def guess_folder(self, session: Session) -> str:
        return "" if _is_older(session) else super().guess_folder(session)

    def why_not_resumable(self, session: Session) -> str:
        if _is_older(session):
            return "an early Qwen Code wrote it, in a format that today's does not open"
        is_archived = os.path.dirname(session.locator).endswith(os.path.join("chats", "archive"))
        return "Qwen Code has archived it, and resumes it only once it is unarchived there" if is_archived else ""

    def profile_variables(self, session: Session) -> dict[str, str]:
        return {"QWEN_RUNTIME_DIR": session.store.profile} if session.store.profile else {}


def _is_older(session: Session) -> bool:
    return session.locator.endswith(".json")
