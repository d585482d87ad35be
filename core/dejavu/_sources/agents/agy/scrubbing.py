"""Antigravity is searched for what remains, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.agents.agy import ANNOTATIONS, HISTORY, SUMMARIES
from dejavu._sources.scrubbing import Scrubber


class AgyScrubber(Scrubber):
    refusal = "it resumes from a binary database, in which the text would live on"

    def roots(self) -> Iterable[str]:
        folder = os.path.dirname(self.store.path)
        names = ("conversations", SUMMARIES, HISTORY, ANNOTATIONS)
        return [self.store.path, *(os.path.join(folder, name) for name in names)]
