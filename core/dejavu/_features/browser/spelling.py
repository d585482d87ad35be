"""Correcting a query by the words that the browser holds."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._features.browser.catalog import Catalog
from dejavu._features.browser.query import Query
from dejavu._search.spelling import MAX_LETTERS, Vocabulary

_STEP_BYTES = 100_000


def learn(vocabulary: Vocabulary, catalog: Catalog) -> Iterator[None]:
    """Take in the held texts and every title, a step at a time."""
    unpaused = 0
    for entry in catalog.entries:
        if not (entry.is_learned or vocabulary.is_full):
            data = b" ".join((entry.text.data, entry.text.deeds)) if entry.text else entry.folded_title
            for start in range(0, len(data), _STEP_BYTES):
                piece = data[start : start + _STEP_BYTES + MAX_LETTERS]
                vocabulary.add(piece)
                if (unpaused := unpaused + len(piece)) > _STEP_BYTES:
                    unpaused = 0
                    yield
            entry.is_learned = True
    yield from vocabulary.sort_words()


def corrected(vocabulary: Vocabulary, query: Query) -> str:
    """The query's text, with each word that occurs nowhere replaced by the nearest that does."""
    text = query.text
    for token in reversed(query.tokens):
        if not token.key and not token.negated and token.value.strip() in query.terms:
            text = text[: token.start] + vocabulary.respelled(text[token.start : token.end]) + text[token.end :]
    return text
