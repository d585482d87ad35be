"""Event numbers as users type them."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.errors import DejavuError

_WIDEST_RANGE = 10_000_000


def parse_ranges(lists: Iterable[str]) -> list[range]:
    """Lists such as `4,7-9`."""
    ranges = []
    for piece in (piece.replace("#", "").strip() for text in lists for piece in text.split(",")):
        first, has_last, last = (word.strip() for word in piece.partition("-"))
        if not all(
            word.isascii() and word.isdecimal() and len(word) < 19 for word in (first, last if has_last else "0")
        ):
            raise DejavuError(f"{piece!r} is not an event number or a range such as 30-34")
        numbers = range(int(first), int(last or first) + 1)
        if not numbers:
            raise DejavuError(f"the range {piece} runs backwards")
        if len(numbers) > _WIDEST_RANGE:
            raise DejavuError(f"the range {piece} is wider than {_WIDEST_RANGE:,} events")
        ranges.append(numbers)
    return ranges


def parse_range(text: str) -> range:
    ranges = parse_ranges([text])
    if len(ranges) > 1:
        raise DejavuError(f"{text!r} is not one range such as 30-34")
    return ranges[0]
