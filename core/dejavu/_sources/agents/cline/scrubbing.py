"""Cline is searched for what remains, its lists of sessions and its logs included, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.scrubbing import Scrubber

_BESIDE = {"tasks": ["state/taskHistory.json"], "sessions": ["db/sessions.db", "logs"]}


class ClineScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        folder, name = os.path.split(self.store.path)
        return [self.store.path, *(os.path.join(folder, *path.split("/")) for path in _BESIDE.get(name, ()))]
