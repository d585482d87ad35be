"""Mistral Vibe is searched for what remains, but never edited: its snapshots are checked against their digests."""

import os
from collections.abc import Iterable

from dejavu._sources.agents.vibe import META, POINTER
from dejavu._sources.scrubbing import SEALED, Holder, Scrubber, below


class VibeScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        """Not the whole store, in which plug-ins keep their own data."""
        store = self.store.path
        home = self.store.profile or os.path.join(self.store.home_folder or self.env.home, ".vibe")
        names = {"unified", ".session_index.json", *(below(path, store)[0] for path in super().roots())}
        beside = (os.path.join(home, name) for name in ("vibehistory", "plans", os.path.join("logs", "vibe.log")))
        return [*(os.path.join(store, name) for name in sorted(names)), *beside]

    def settings_files(self) -> Iterable[str]:
        """The older releases copy all settings to the file with a session's title."""
        return [os.path.join(os.path.dirname(path), META) for path in super().roots() if not path.endswith(POINTER)]

    def holder(self, path: str) -> Holder:
        names = below(path, unified := os.path.join(self.store.path, "unified"))
        pointer = os.path.join(unified, names[0], POINTER) if names[1:] else ""
        return Holder(path, SEALED, reason=self.refusal, part_of=pointer)
