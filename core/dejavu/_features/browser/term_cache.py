"""What earlier queries found out about each word, so that a key press looks only for what is new."""

from __future__ import annotations

from dejavu._features.browser.catalog import Catalog

#: What is known of a word in a session.
UNKNOWN, ABSENT, PRESENT = range(3)
_ONLY_ABSENCE = bytes(code == ABSENT for code in range(256))
_REMEMBERED_WORDS = 128


class TermCache:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._known: dict[tuple[tuple[str, ...], bytes], bytearray] = {}
        self._counts: dict[tuple[tuple[str, ...], bytes], dict[int, int]] = {}

    def of(self, places: tuple[str, ...], needle: bytes) -> bytearray:
        """By a session's row, for the caller to fill in. A session that lacks part of the needle lacks it whole."""
        seen = self._known.pop((places, needle), None)
        if seen is None:
            absent = 0
            for (where, part), other in self._known.items():
                if where == places and part in needle:
                    absent |= int.from_bytes(other.translate(_ONLY_ABSENCE))
            seen = bytearray(absent.to_bytes(self.catalog.last_row + 1))
        self._known[places, needle] = seen
        if len(self._known) > _REMEMBERED_WORDS:
            oldest = next(iter(self._known))
            del self._known[oldest]
            self._counts.pop(oldest, None)
        return seen

    def counts(self, places: tuple[str, ...], needle: bytes) -> dict[int, int]:
        """By row, how often it occurs where it does. Also for the caller to fill in."""
        return self._counts.setdefault((places, needle), {})
