"""Cursor's CLI is searched for what remains, the databases that it resumes from included, but never edited."""

from collections.abc import Iterable

from dejavu._sources.agents.cursor import chat_folders
from dejavu._sources.scrubbing import Scrubber


class CursorScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        return [*chat_folders(self.store), *super().roots()]
