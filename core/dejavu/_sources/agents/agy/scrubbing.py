"""Antigravity is searched for what remains, but never edited."""

from dejavu._sources.agents.agy import ANNOTATIONS, HISTORY, SUMMARIES
from dejavu._sources.scrubbing import Scrubber


class AgyScrubber(Scrubber):
    refusal = "it resumes from a binary database, in which the text would live on"
    beside = ("conversations", SUMMARIES, HISTORY, ANNOTATIONS)
