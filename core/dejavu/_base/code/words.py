"""Which removed line became which added one, and the words in which the two differ."""

import re
from collections.abc import Sequence
from itertools import accumulate

Spans = list[tuple[int, int]]

_TOKEN = re.compile(r"\w+|\s+|.")
_WORD = re.compile(r"\w+")
#: Lines that have less in common are different lines, and marks would cover most of them.
LEAST_SHARED = 0.5
#: How far ahead a removed line's successor is looked for.
_LOOK_AHEAD = 12


def pairs(removed: Sequence[str], added: Sequence[str]) -> list[tuple[int, int]]:
    """Indexes into both, in order."""
    before, after = ([set(_WORD.findall(line)) for line in side] for side in (removed, added))
    found = []
    free = 0
    for at, words in enumerate(before):
        rivals = range(free, min(len(after), max(free, at) + _LOOK_AHEAD))
        share, best = max(((likeness(words, after[it]), -it) for it in rivals), default=(0, 0))
        is_wanted_next = share and at + 1 < len(before) and likeness(before[at + 1], after[-best]) > share
        if share >= LEAST_SHARED and not is_wanted_next:
            found.append((at, -best))
            free = 1 - best
    return found


def changed_words(old: str, new: str) -> tuple[Spans, Spans]:
    """The runs of characters that only the one has, and only the other. Indentation is not marked."""
    from rapidfuzz.distance import Indel  # Not for the browser's start. difflib is cubic on a line of like tokens.

    before, after = (_TOKEN.findall(line.strip()) for line in (old, new))
    steps = [step for step in Indel.opcodes(before, after) if step.tag != "equal"]
    removed = _spans(old, before, [(step.src_start, step.src_end) for step in steps])
    return removed, _spans(new, after, [(step.dest_start, step.dest_end) for step in steps])


def likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _spans(line: str, tokens: list[str], runs: list[tuple[int, int]]) -> Spans:
    """Two runs with only a space between them are one."""
    offsets = list(accumulate(map(len, tokens), initial=len(line) - len(line.lstrip())))
    spans: Spans = []
    for start, end in ((offsets[first], offsets[last]) for first, last in runs if first < last):
        if spans and not line[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
    return spans
