"""Qwen Code is searched for what remains, its logs and long outputs included, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.scrubbing import Scrubber


class QwenScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        folder = os.path.dirname(self.store.path)
        return [os.path.join(folder, name) for name in ("projects", "tmp", "debug", "todos", "plans")]
