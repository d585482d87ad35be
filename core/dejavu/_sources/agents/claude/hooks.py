"""Claude Code's hooks."""

from __future__ import annotations

import sys

from dejavu._base.model import Json
from dejavu._sources.hooks import DISABLED, Entry, Hooks


class ClaudeHooks(Hooks):
    matcher = "Bash|PowerShell"

    def handler(self, words: list[str], seconds: int) -> Json:
        handler = super().handler(words, seconds)
        # On Windows its shell is Git Bash or PowerShell, which quote differently. With `args` it uses neither.
        return handler | {"command": words[0], "args": words[1:]} if sys.platform == "win32" else handler

    def obstacle(self, settings: Json, entries: list[Entry]) -> tuple[str, str] | None:
        if settings.get("disableAllHooks") is True:
            return DISABLED, f'It runs no hook until you remove "disableAllHooks" from {self.path}.'
        return None
