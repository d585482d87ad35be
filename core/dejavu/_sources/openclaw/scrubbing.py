"""OpenClaw is searched for what remains, but never edited."""

from dejavu._sources.scrubbing import Scrubber


class OpenClawScrubber(Scrubber):
    refusal = "its database keeps compressed copies and a gateway writes to it, so dejavu only reads it"
    private_tables = ("auth_profile_store",)


SCRUBBER = OpenClawScrubber
