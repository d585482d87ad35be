"""aider is searched for what remains, its log of prompts included, but never edited."""

from dejavu._sources.scrubbing import Scrubber


class AiderScrubber(Scrubber):
    beside = (".aider.input.history",)
