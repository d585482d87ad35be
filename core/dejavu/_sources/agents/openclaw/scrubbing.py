"""OpenClaw is searched for what remains, but never edited."""

from collections.abc import Iterable

from dejavu._sources.scrubbing import Scrubber


class OpenClawScrubber(Scrubber):
    refusal = "its database keeps compressed copies and a gateway writes to it, so dejavu only reads it"
    private_tables = ("auth_profile_store", "auth_profile_state")

    def roots(self) -> Iterable[str]:
        """The database, or the folder with the older layout and cold storage."""
        return [self.store.path]
