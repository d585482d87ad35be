"""Qwen Code."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._sources.base import Resume
from dejavu._sources.jsonl import JsonlSource


class Qwen(JsonlSource):
    name = "qwen"
    title = "Qwen Code"
    dashes_for_slashes = True
    markers = (".qwen/projects",)
    shell_variable = "QWEN_CODE"
    home_variable = ("QWEN_HOME", ".qwen")
    start_command = ("qwen", "--prompt-interactive")
    folder_flag = "--include-directories"
    reader_class = "qwen.reader.QwenReader"
    scrubber_class = "qwen.scrubbing.QwenScrubber"
    skills_below = ("skills",)

    def stores(self, env: Environment) -> list[Store]:
        folder = env.path("QWEN_RUNTIME_DIR") if env.get("QWEN_RUNTIME_DIR") else self.path_in(env)
        is_usual = folder == os.path.join(env.home, ".qwen")
        return [Store(self.name, os.path.join(folder, "projects"), "" if is_usual else folder)]

    def resume(self, session: Session) -> Resume | None:
        if not session.id:
            return None
        profile = session.store.profile
        return Resume(["qwen", "--resume", session.id], {"QWEN_RUNTIME_DIR": profile} if profile else None)
