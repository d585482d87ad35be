"""Grok Build is searched for what remains, its own index and its logs included, but never edited."""

from dejavu._sources.scrubbing import Scrubber


class GrokScrubber(Scrubber):
    beside = ("logs", "memory")
