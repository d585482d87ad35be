"""Gemini CLI is searched for what remains, its log of prompts included, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.files import subfolders
from dejavu._sources.scrubbing import Scrubber


class GeminiScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        projects = subfolders(self.store.path)
        return [os.path.join(self.store.path, project, name) for project in projects for name in ("chats", "logs.json")]


SCRUBBER = GeminiScrubber
