"""Qwen Code is searched for what remains, its logs and long outputs included, but never edited."""

from dejavu._sources.scrubbing import Scrubber


class QwenScrubber(Scrubber):
    beside = ("tmp", "debug", "todos", "plans", "file-history")
