"""Hermes is searched for what remains, but never edited."""

from dejavu._sources.scrubbing import Scrubber


class HermesScrubber(Scrubber):
    refusal = "its database repeats messages in search tables and a gateway writes to it, so dejavu only reads it"
