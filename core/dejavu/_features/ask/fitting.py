"""Fitting a session into a model's context: both ends, what bears on the question, and then whatever else fits."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._base.model import Json
from dejavu._base.text.amounts import plural
from dejavu._base.text.matching import fold
from dejavu._base.text.units import centred, head, length, tail
from dejavu._search.words import telling_words

_CHARS_PER_TOKEN = 4
#: Of the window; the rest is for the instructions and the answer.
_USABLE_SHARE = 0.8
#: Once cutting is needed it goes further, since code has more tokens than prose.
_CAUTIOUS_CHARS_PER_TOKEN = 3.2
_LABEL_CHARS = 20
_KEPT_AT_EACH_END = 3
_CUT = "\n[part of this message omitted]\n"


def fit(messages: list[Json], question: str, window_tokens: int) -> tuple[str, bool]:
    """The session as text, and whether some of it was left out. The messages must be masked already."""
    texts = {at: message["text"] for at, message in enumerate(messages)}
    budget = int(_USABLE_SHARE * window_tokens)
    too_large = sum(map(length, texts.values())) > budget * _CHARS_PER_TOKEN
    if too_large:
        texts = _chosen(list(texts.values()), telling_words(question), int(budget * _CAUTIOUS_CHARS_PER_TOKEN))
    sections = []
    previous = -1
    for at in sorted(texts):
        if gap := at - previous - 1:
            sections.append(f"[{plural(gap, 'message')} omitted]")
        sections.append(f"[{messages[at]['role']}]\n{texts[at]}")
        previous = at
    return "\n\n".join(sections), too_large


def _chosen(texts: list[str], keywords: list[str], allowance: int) -> dict[int, str]:
    costs = [length(text) + _LABEL_CHARS for text in texts]
    needles = list(map(fold, keywords))
    held = [sum(needle in text for needle in needles) for text in map(fold, texts)]
    relevant = sorted((at for at, count in enumerate(held) if count), key=lambda at: -held[at])
    numbers = range(len(texts))
    chosen = {*numbers[:_KEPT_AT_EACH_END], *numbers[-_KEPT_AT_EACH_END:], *relevant[:1]}
    room = allowance - sum(costs[at] for at in chosen)
    if room < 0:
        cap = _equal_share([costs[at] for at in chosen], allowance) - _LABEL_CHARS
        return {at: _shortened(texts[at], keywords, cap) for at in chosen}
    for at in (*relevant, *_neighbours(relevant, len(texts)), *numbers):
        if at not in chosen and costs[at] <= room:
            chosen.add(at)
            room -= costs[at]
    return {at: texts[at] for at in chosen}


def _neighbours(middles: list[int], count: int) -> Iterator[int]:
    """At a growing distance, each once."""
    seen = set(middles)
    edge = middles
    while edge:
        edge = list(
            dict.fromkeys(at for index in edge for at in (index - 1, index + 1) if 0 <= at < count and at not in seen)
        )
        seen.update(edge)
        yield from edge


def _equal_share(costs: list[int], allowance: int) -> int:
    """The cap on each cost under which they all fit, so that only the largest are cut."""
    for at, cost in enumerate(sorted(costs)):
        if cost * (len(costs) - at) > allowance:
            return allowance // (len(costs) - at)
        allowance -= cost
    return max(costs)


def _shortened(text: str, keywords: list[str], cap: int) -> str:
    if length(text) <= cap:
        return text
    third = max(1, (cap - 2 * len(_CUT)) // 3)
    start = head(text, third)
    end = tail(text, third)
    return _CUT.join((start, centred(text[len(start) : len(text) - len(end)], keywords, third)[0], end))
