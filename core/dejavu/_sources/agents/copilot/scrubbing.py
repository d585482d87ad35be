"""Copilot CLI is searched for what remains, its checkpoints and its own index included, but never edited."""

from dejavu._sources.scrubbing import Scrubber


class CopilotScrubber(Scrubber):
    beside = ("session-store.db",)
