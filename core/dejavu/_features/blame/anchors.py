"""Where in the edits a line of the file may stand, told by the bytes at its start."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from dejavu._features.blame.squeezing import TELLING_BYTES, Lines
from dejavu._features.blame.writes import WrittenHunk

#: A few bytes, and more for lines that all start alike.
_ANCHOR_BYTES = (TELLING_BYTES, 48)
_ALIKE_IN_A_HUNK = 4
#: An anchor with more places is narrowed by up to so many bytes of its line.
_FEW_PLACES = 32
_SORTED_BYTES = 200

#: A hunk, and an offset into its text.
Spot = tuple[WrittenHunk, int]


class Anchors:
    def __init__(self, hunks: Iterable[WrittenHunk]) -> None:
        self._spots: dict[bytes, list[Spot]] = {}
        for hunk in hunks:
            alike: Counter[bytes] = Counter()
            for start in sorted(set(hunk.starts)):
                spot = (hunk, start)
                for size in _ANCHOR_BYTES:
                    anchor = hunk.text[start : start + size]
                    if len(anchor) == size and alike[anchor] < _ALIKE_IN_A_HUNK:
                        alike[anchor] += 1
                        self._spots.setdefault(anchor, []).append(spot)
        for spots in self._spots.values():
            if len(spots) > _FEW_PLACES:
                spots.sort(key=lambda spot: _opening(spot, _SORTED_BYTES))

    def of(self, window: Lines, line: int) -> Iterator[Spot]:
        start = window.starts[line]
        for size in _ANCHOR_BYTES:
            spots = self._spots.get(window.text[start : start + size], [])
            yield from spots if len(spots) <= _FEW_PLACES else _with_line(spots, window.lines[line][:_SORTED_BYTES])


def _with_line(spots: list[Spot], line: bytes) -> list[Spot]:
    """Thousands of edits may add lines that start alike, and to try each for every line takes quadratic time."""

    def key(spot: Spot) -> bytes:
        return _opening(spot, len(line))

    return spots[bisect_left(spots, line, key=key) : bisect_right(spots, line, key=key)] if line else []


def _opening(spot: Spot, size: int) -> bytes:
    hunk, start = spot
    return hunk.text[start : start + size]
