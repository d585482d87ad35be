"""A hit's best message. Only the rows on the screen get one, since finding it reads the session's text."""

from __future__ import annotations

import posixpath
from collections import Counter
from typing import NamedTuple

from stringzilla import find

from dejavu._base.credentials.redactor import terms_in
from dejavu._base.model import USER, Session
from dejavu._base.text.inert import one_line
from dejavu._base.text.matching import first_span, fold
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.query import FILE_FILTERS, PROMPTS, Query
from dejavu._index.blocks import COMMANDS, DIALOGUE, OUTPUT_CHANNELS
from dejavu._index.view import IndexView
from dejavu._search.relevance import Rated
from dejavu._search.words import FUNCTION_WORDS

#: Counting stops here, which bounds the work for a word that is everywhere.
MAX_MATCHES = 100
_BEFORE_CHARS = 120
_AFTER_CHARS = 240


class Sought(NamedTuple):
    """What to highlight, and where."""

    terms: tuple[str, ...] = ()
    places: tuple[str, ...] = (DIALOGUE,)

    @classmethod
    def by(cls, query: Query) -> Sought:
        if query.terms:
            telling = [term for term in query.terms if term.lower() not in FUNCTION_WORDS and len(fold(term)) > 1]
            return cls(tuple(telling or query.terms), query.places)
        paths = [path for key in FILE_FILTERS for path in query.values(key)]
        names = tuple(filter(None, (posixpath.basename(path.replace("\\", "/")) for path in paths)))
        return cls(names, (COMMANDS,)) if names else cls()


class Excerpt(NamedTuple):
    #: One inert line around the match; "" if only the title matches.
    text: str = ""
    #: `user` or `assistant`, or else the place.
    role: str = ""
    position: int | None = None
    #: How many messages hold any of the terms, up to `MAX_MATCHES`.
    matches: int = 0
    abandoned: bool = False
    #: The words of a question that the session lacks.
    missing: tuple[str, ...] = ()
    #: Who said it, if that was one of the session's subagents.
    subagent: Session | None = None


def excerpt_of(view: IndexView, entry: CatalogEntry, sought: Sought) -> Excerpt:
    """The first message with the most terms. The terms as typed, the active branch and a prompt count in that order."""
    needles = [fold(term) for term in sought.terms]
    phrase = b" ".join(needles)
    abandoned = view.abandoned(entry.session)
    best = None
    best_merit = (0, False, False, False)
    matches = 0
    channels = [place for place in sought.places if place not in OUTPUT_CHANNELS or view.has_output]
    channels = [DIALOGUE if channel == PROMPTS else channel for channel in channels]
    for channel, block in ((name, block) for name in channels for block in view.blocks(name, entry.session)):
        messages = block.folded()
        if PROMPTS in sought.places and channel == DIALOGUE:
            messages = [message if role == USER else b"" for message, role in zip(messages, block.tags, strict=True)]
        found = Counter([at for needle in needles for at, message in enumerate(messages) if find(message, needle) >= 0])
        matches += len(found)
        most = max([best_merit[0], *found.values()])
        for at in sorted(at for at, count in found.items() if count == most):
            is_as_typed = most == len(needles) and (most == 1 or find(messages[at], phrase) >= 0)
            merit = (most, is_as_typed, block.positions[at] not in abandoned, block.tags[at] == USER)
            if merit > best_merit:
                best = (channel, block, at)
                best_merit = merit
        if matches >= MAX_MATCHES and best_merit[0] == len(needles):
            break
    if best is None:
        return Excerpt()
    channel, block, at = best
    role = block.tags[at] or "" if channel == DIALOGUE else channel
    terms = [" ".join(sought.terms)] if best_merit[1] else sorted(sought.terms, key=len, reverse=True)
    text = view.env.redactor.of(entry.session).text(block.text(at))
    return Excerpt(
        _around(text, terms_in(text, terms)), role, block.positions[at], min(matches, MAX_MATCHES), not best_merit[2]
    )


def best_passage(view: IndexView, rated: Rated, missing: tuple[str, ...]) -> Excerpt:
    """For a question, where the words that a session has lie nearest to each other."""
    if not rated.middles:
        return Excerpt(missing=missing)
    block, at, chars = rated.dialogue.message_at(rated.middles[0] + 1)
    position = block.positions[at]
    text, chars = view.env.redactor.of(rated.session).with_place(block.text(at), chars)
    text = _cut(text, chars, chars)
    return Excerpt(text, block.tags[at] or "", position, 1, position in view.abandoned(rated.session), missing)


def _around(text: str, terms: list[str]) -> str:
    return _cut(text, *next(filter(None, (first_span(text, [term]) for term in terms)), (0, 0)))


def _cut(text: str, first: int, last: int) -> str:
    start = max(0, first - _BEFORE_CHARS)
    end = last + _AFTER_CHARS
    return ("…" if start else "") + one_line(text[start:end]) + ("…" if end < len(text) else "")
