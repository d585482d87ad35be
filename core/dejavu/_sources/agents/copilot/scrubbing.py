"""Copilot CLI is searched for what remains, its checkpoints and its own index included, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.scrubbing import Scrubber


class CopilotScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        return [self.store.path, os.path.join(os.path.dirname(self.store.path), "session-store.db")]
