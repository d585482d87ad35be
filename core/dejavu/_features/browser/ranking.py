"""What a session is worth to a query: where its words occur, how close together, and then how recent it is."""

from __future__ import annotations

from math import log2
from typing import TYPE_CHECKING

import stringzilla as sz

if TYPE_CHECKING:
    from dejavu._features.browser.catalog import CatalogEntry
    from dejavu._features.browser.texts import Text

#: By a word's sighting: three that give no place, then in a reply, in a prompt and in the title.
WORD_WORTH = [0.0, 0.0, 0.0, 1.0, 3.0, 5.0]
#: The same for all the words standing side by side as they were typed. Lying near each other is worth less.
PHRASE_WORTH = [0.0, 0.0, 0.0, 4.5, 5.5, 6.5]
NEAR, NEAR_BYTES = 3.0, 160
FREQUENT, RECENT, PINNED = 1.0, 1.0, 1.0
_HALF_LIFE_DAYS = 30
#: A long session mentions everything, so each doubling of its length beyond the ordinary costs this much.
_PER_DOUBLING, _ORDINARY_BYTES = 0.3, 8000
#: Counting and comparing occurrences reads a whole text, so only this many of the newest hits get that closer look.
CLOSER_LOOKS = 150
_ANCHORS = 8


def base_score(entry: CatalogEntry, size: int, today: int) -> float:
    """The part of a score that does not depend on the words."""
    recency = RECENT * _HALF_LIFE_DAYS / (_HALF_LIFE_DAYS + abs(today - entry.day))
    return recency + PINNED * entry.marks.pinned - _PER_DOUBLING * log2(1 + size / _ORDINARY_BYTES)


def frequency(text: Text, needle: bytes) -> float:
    """BM25's saturating count, weighed against the text's length."""
    count: int = sz.count(text.data, needle)
    return FREQUENT * count / (count + 1 + len(text.data) / _ORDINARY_BYTES)


def closeness(text: Text, anchor: bytes, others: list[bytes]) -> float:
    """By the most of the other words that lie around one of the anchor's first occurrences."""
    data, at, best = text.data, -1, 0
    for _ in range(_ANCHORS):
        if best == len(others) or (at := sz.find(data, anchor, at + 1)) < 0:
            break
        around = data[max(0, at - NEAR_BYTES) : at + len(anchor) + NEAR_BYTES]
        best = max(best, sum([needle in around for needle in others]))
    return NEAR * best / len(others)
