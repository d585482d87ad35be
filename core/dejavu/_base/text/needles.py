"""Which of many strings a text holds, in time that does not grow with their number."""

from __future__ import annotations

from collections.abc import Iterable

#: Up to this many, one quick scan for each is faster than one slow scan for all.
_FEW = 100
_ENDING_CHARS = 6


class Needles:
    def __init__(self, needles: Iterable[str]) -> None:
        self._needles = set(needles)
        self._width = min([_ENDING_CHARS, *map(len, self._needles)])
        #: By their ends, since credentials of one kind all start alike.
        self._by_ending: dict[str, list[str]] = {}
        for needle in self._needles:
            self._by_ending.setdefault(needle[-self._width :], []).append(needle)

    def found_in(self, text: str) -> list[str]:
        """The longest first, so that replacing them in order leaves no part of one."""
        candidates: Iterable[str] = self._needles
        if len(self._needles) > _FEW:
            windows = (text[at : at + self._width] for at in range(len(text)))
            candidates = (needle for ending in self._by_ending.keys() & windows for needle in self._by_ending[ending])
        return sorted((needle for needle in candidates if needle in text), key=lambda needle: (-len(needle), needle))
