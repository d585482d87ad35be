"""Goose is searched for what remains, but never edited."""

import os
from collections.abc import Iterable

from dejavu._sources.scrubbing import Scrubber


class GooseScrubber(Scrubber):
    def roots(self) -> Iterable[str]:
        """Beside the database lie the transcripts of older releases. The logs hold the last requests whole."""
        sessions = os.path.dirname(self.store.path)
        if os.path.basename(sessions) != "sessions":
            return [self.store.path]
        data = os.path.dirname(sessions)
        folders = [data]  # Windows has no folder for state.
        if os.path.basename(data) == "data":
            folders.append(os.path.join(os.path.dirname(data), "state"))
        elif self.store.home:
            folders.append(os.path.join(self.store.home_folder or self.env.home, ".local", "state", "goose"))
        else:
            folders.append(os.path.join(self.env.path("XDG_STATE_HOME", ".local", "state"), "goose"))
        return [sessions, *(os.path.join(folder, name) for folder in folders for name in ("logs", "history.txt"))]
