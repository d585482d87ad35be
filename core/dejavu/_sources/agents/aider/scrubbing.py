"""aider is searched for what remains, its log of prompts included, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.scrubbing import Scrubber


class AiderScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        return [self.store.path, os.path.join(os.path.dirname(self.store.path), ".aider.input.history")]
