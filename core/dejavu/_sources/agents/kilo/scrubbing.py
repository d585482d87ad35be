"""Kilo's files are searched for what remains, but never edited."""

from collections.abc import Iterable

from dejavu._sources.agents.cline import holds_tasks
from dejavu._sources.agents.opencode.scrubbing import OpenCodeScrubber
from dejavu._sources.scrubbing import Scrubber


class KiloScrubber(Scrubber):
    private_tables = OpenCodeScrubber.private_tables

    def roots(self) -> Iterable[str]:
        if holds_tasks(self.store):
            return [self.store.path]
        return OpenCodeScrubber(self.env, self.store).roots()
