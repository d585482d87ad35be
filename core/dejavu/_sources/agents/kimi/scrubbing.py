"""Kimi Code is searched for what remains, its list of typed prompts and its search index included, but never edited."""

from dejavu._sources.scrubbing import Scrubber


class KimiScrubber(Scrubber):
    beside = ("user-history", "logs", "search-index", "cache/query-store")
