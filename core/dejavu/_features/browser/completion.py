"""What the last word of a query may become."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from dejavu._base.text.matching import fold
from dejavu._features.browser.catalog import Catalog
from dejavu._features.browser.filtering import STATES
from dejavu._features.browser.query import FILTERS, PLACES, tokens_of, written

_TIMES = ("today", "yesterday", "3d", "1w", "2w", "1m", "6m", "1y")
_FIXED = {
    "since": _TIMES,
    "until": _TIMES[1:],
    "on": _TIMES[:2],
    "is": STATES,
    "in": (*PLACES[2:], *PLACES[1::-1], "all"),
}
_LISTS = ("source", "in")
_MIN_KEY_LETTERS = 2
_MAX_OFFERS = 30


class Offer(NamedTuple):
    label: str
    #: The whole query with it.
    text: str


def completions(text: str, catalog: Catalog) -> list[Offer]:
    tokens = tokens_of(text)
    if not tokens or tokens[-1].end < len(text):
        return []
    last = tokens[-1]
    before = text[: last.start + last.negated]
    if not last.key:
        typed = text[len(before) :].lower()
        keys = (key for key in FILTERS if len(typed) >= _MIN_KEY_LETTERS and key.startswith(typed))
        return [Offer(f"{key}:", f"{before}{key}:") for key in keys]
    earlier, comma, typed = last.value.rpartition(",") if last.key in _LISTS else ("", "", last.value)
    wanted = fold(typed)
    values = [value for value in _values(last.key, catalog) if value and wanted in fold(value)]
    values.sort(key=lambda value: (fold(value) != wanted, not fold(value).startswith(wanted)))
    return [Offer(value, before + written(last.key, earlier + comma + value)) for value in values[:_MAX_OFFERS]]


def _values(key: str, catalog: Catalog) -> Iterable[str]:
    """Sources by how much they are used; the others by when they last were."""
    entries = catalog.entries
    match key:
        case "source":
            return (name for name, _ in Counter([entry.source for entry in entries]).most_common())
        case "project":
            return dict.fromkeys([entry.project for entry in entries])
        case "home":
            return dict.fromkeys([entry.home for entry in entries])
        case "branch":
            return dict.fromkeys([entry.session.branch for entry in entries])
        case "model":
            return dict.fromkeys([model for entry in entries for model in entry.session.models])
        case "tag":
            return dict.fromkeys([tag for entry in entries for tag in entry.marks.tags])
    return _FIXED.get(key, ())
