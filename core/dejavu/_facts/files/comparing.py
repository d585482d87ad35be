"""The lines in which two texts differ."""

from __future__ import annotations

from typing import NamedTuple

#: The exact comparison takes a bit for each pair of lines.
_MOST_PAIRS = 400_000_000


class Block(NamedTuple):
    """Old lines that new ones take the place of."""

    old: range
    new: range


def lines_with_ends(text: str) -> list[str]:
    """Only LF ends a line, as for git."""
    *lines, last = text.split("\n")
    return [line + "\n" for line in lines] + [last] * bool(last)


def changed_blocks(old: list[str], new: list[str]) -> list[Block]:
    """As few lines as can be, but for very long texts."""
    blocks = []
    old_done = new_done = 0
    for old_at, new_at in [*kept_places(old, new), (len(old), len(new))]:
        if old_at > old_done or new_at > new_done:
            blocks.append(Block(range(old_done, old_at), range(new_done, new_at)))
        old_done, new_done = old_at + 1, new_at + 1
    return blocks


def kept_places(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Each line that stays, before and after. Most need no comparing: they lead, they trail, or one side lacks them."""
    most = min(len(old), len(new))
    lead = next((at for at in range(most) if old[at] != new[at]), most)
    trail = next((at for at in range(most - lead) if old[-1 - at] != new[-1 - at]), most - lead)
    old_end, new_end = len(old) - trail, len(new) - trail
    numbers = {line: at for at, line in enumerate(set(old[lead:old_end]) & set(new[lead:new_end]))}
    old_places = [at for at in range(lead, old_end) if old[at] in numbers]
    new_places = [at for at in range(lead, new_end) if new[at] in numbers]
    common = _common([numbers[old[at]] for at in old_places], [numbers[new[at]] for at in new_places])
    middle = [(old_places[a + step], new_places[b + step]) for a, b, size in common for step in range(size)]
    return [*((at, at) for at in range(lead)), *middle, *((old_end + at, new_end + at) for at in range(trail))]


def _common(old: list[int], new: list[int]) -> list[tuple[int, int, int]]:
    if old == new:
        return [(0, 0, len(old))]
    from rapidfuzz.distance import Indel, Levenshtein  # Slow to import.

    # With the hint, the time depends on how much the two differ, and not on their length.
    is_long = len(old) * len(new) > _MOST_PAIRS
    steps = Levenshtein.editops(old, new, score_hint=1) if is_long else Indel.editops(old, new)
    return [(block.a, block.b, block.size) for block in steps.as_matching_blocks()]
