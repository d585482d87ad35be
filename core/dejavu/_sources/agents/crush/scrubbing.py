"""Crush is searched for what remains, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.agents.crush import DATABASE
from dejavu._sources.scrubbing import Scrubber


class CrushScrubber(Scrubber):
    beside = ("logs/crush.log",)

    def roots(self) -> Iterable[str]:
        return super().roots() if os.path.basename(self.store.path) == DATABASE else ()
