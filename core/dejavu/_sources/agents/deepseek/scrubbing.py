"""DeepSeek Harness is searched for what remains, its older logs and its summaries included, but never edited."""

from dejavu._sources.scrubbing import Scrubber


class DeepSeekScrubber(Scrubber):
    beside = ("storages/session_projcache", "storages/session_projcache.json", "attachments")
