"""Gemini CLI is searched for what remains, its log of prompts and long outputs included, but never edited."""

import os
from collections.abc import Iterable

from dejavu._base.disk import subfolders
from dejavu._sources.scrubbing import Scrubber

_HISTORY = ("chats", "logs.json", "tool-outputs")


class GeminiScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        projects = subfolders(self.store.path)
        return [os.path.join(self.store.path, project, name) for project in projects for name in _HISTORY]
