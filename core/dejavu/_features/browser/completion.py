"""What the last word of a query may become."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from textwrap import shorten
from typing import NamedTuple

from dejavu._base.text.matching import fold
from dejavu._features.browser.filtering import STATES
from dejavu._features.browser.links import Links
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
_LABEL_CHARS = 40


class Offer(NamedTuple):
    label: str
    #: The whole query with it.
    text: str


def completions(text: str, links: Links) -> list[Offer]:
    tokens = tokens_of(text)
    if not tokens or tokens[-1].end < len(text):
        return []
    last = tokens[-1]
    before = text[: last.start + last.negated]
    if not last.key:
        typed = text[len(before) :].lower()
        keys = (key for key in FILTERS if len(typed) >= _MIN_KEY_LETTERS and key.startswith(typed))
        return [Offer(f"{key}:", f"{before}{key}:") for key in keys]
    if last.key == "pr":
        return [Offer(label, before + written("pr", value)) for value, label in _requests(last.value, links)]
    earlier, comma, typed = last.value.rpartition(",") if last.key in _LISTS else ("", "", last.value)
    wanted = fold(typed)
    values = [value for value in _values(last.key, links) if value and wanted in fold(value)]
    values.sort(key=lambda value: (fold(value) != wanted, not fold(value).startswith(wanted)))
    values = [it for it in values[:_MAX_OFFERS] if last.key != "branch" or links.may_show(it, links.branches[it])]
    return [Offer(value, before + written(last.key, earlier + comma + value)) for value in values]


def _requests(typed: str, links: Links) -> list[tuple[str, str]]:
    """Each one's value and label. The start of a number finds it, and so does part of its repository or title."""
    wanted = typed.casefold().removeprefix("#")
    spellings = links.spellings
    if wanted.isdecimal():
        found = [it for it in spellings if str(it.number).startswith(wanted)]
        found = [it for it in found if str(it.number) == wanted] or found
    else:
        found = [it for it in spellings if spellings[it] == wanted]
        found = found or [it for it in spellings if wanted in f"{it.name} {it.title}".casefold()]
    shown = [it for it in found[:_MAX_OFFERS] if links.may_show(spellings[it], links.requests[it])]
    return [(spellings[it], shorten(links.label(it, spellings[it]), _LABEL_CHARS, placeholder="…")) for it in shown]


def _values(key: str, links: Links) -> Iterable[str]:
    """Sources by how much they are used; the others by when they last were."""
    entries = links.catalog.entries
    match key:
        case "source":
            return (name for name, _ in Counter([entry.source for entry in entries]).most_common())
        case "project":
            return dict.fromkeys([entry.project for entry in entries])
        case "home":
            return dict.fromkeys([entry.home for entry in entries])
        case "branch":
            return links.branches
        case "model":
            return dict.fromkeys([model for entry in entries for model in entry.session.models])
        case "tag":
            return dict.fromkeys([tag for entry in entries for tag in entry.marks.tags])
    return _FIXED.get(key, ())
