"""Lengths and cuts in UTF-16 code units, the "character" of every cap. A cut never splits a surrogate pair."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.text.matching import first_span


def length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16", "surrogatepass")) // 2 - 1  # Less the BOM.


def head(text: str, units: int) -> str:
    """The longest start of the text that fits."""
    text = text[: max(0, units)]
    while (excess := length(text) - max(0, units)) > 0:
        text = text[: -((excess + 1) // 2)]
    return text


def tail(text: str, units: int) -> str:
    """The longest end of the text that fits."""
    return head(text[: -units - 1 : -1], units)[::-1] if units > 0 else ""


def shorten(text: str, cap: int) -> str:
    """The text if it fits, else its start and an ellipsis, which counts."""
    return text if len(text) <= cap and length(text) <= cap else head(text, cap - 1) + "…"


def shorten_at_word(text: str, cap: int) -> str:
    """Like `shorten`, but between words where there are any."""
    if head(text, cap) == text:
        return text
    start = head(text, cap - 1)
    whole_words = start.rpartition(" ")[0]
    return (whole_words if len(whole_words) > cap // 3 else start).rstrip(".:,; ") + "…"


def centred(text: str, terms: Iterable[str], cap: int) -> tuple[str, int]:
    """At most `cap` units around the earliest of the terms, and the unit at which that excerpt starts."""
    total = length(text)
    if total <= cap:
        return text, 0
    if cap < 3:
        return "…", 0
    first, last = first_span(text, terms) or (0, 0)
    margin = max(0, cap - 2 - length(text[first:last])) // 2
    start = min(max(0, length(text[:first]) - margin), total - (cap - 1))
    rest = tail(text, total - start)
    return ("…" + shorten(rest, cap - 1) if start else shorten(rest, cap)), total - length(rest)


def snippet(text: str, term: str, margin: int) -> str:
    """The first occurrence of a term with `margin` units on each side, and `...` at each cut end."""
    first, last = first_span(text, [term]) or (0, 0)
    before = tail(text[:first], margin)
    after = head(text[last : last + margin], margin)
    opening = "..." if len(before) < first else ""
    closing = "..." if last + len(after) < len(text) else ""
    return f"{opening}{before}{text[first:last]}{after}{closing}"
