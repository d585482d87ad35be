"""A question as the terms to look for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from dejavu._base.text.matching import fold
from dejavu._search.synonyms import synonyms_of
from dejavu._search.terms import Term, distinct_terms
from dejavu._search.words import FUNCTION_WORDS, split_words

#: Each costs a pass over the history.
MOST_TERMS = 16
#: Chinese, Japanese and Thai put no spaces between words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
#: As in "keeps failing".
_AUXILIARY = re.compile(r"\b(?:keeps?|kept) (?=[a-z]{2,20}ing\b)")
_PHRASAL_VERB = re.compile(r"\b([a-z]+)[ -](?=(back|down|in|off|out|over|up)\b)")


def terms_of(question: str, given: Iterable[str] = ()) -> list[Term]:
    """In written order, after the given ones, which are literal. Of too many, the longest are kept."""
    literal = [Term(word, is_literal=True) for word in distinct_terms(given)]
    known = {fold(term.word).decode() for term in literal}
    particles = dict(_PHRASAL_VERB.findall(question.lower()))
    terms = []
    for word in dict.fromkeys(
        part.lower() for whole in split_words(_AUXILIARY.sub("", question)) for part in _parts(whole)
    ):
        if word not in FUNCTION_WORDS and len(word.encode()) > 1 and fold(word).decode() not in known:
            term = Term(word, particle=particles.get(word, ""))
            if known.isdisjoint(term.stems):
                terms.append(term)
                known |= term.stems
    kept = sorted(terms, key=lambda term: -len(term.word))[:MOST_TERMS]
    for term in kept:
        synonyms = [it for stem in term.stems for it in synonyms_of(stem) if known.isdisjoint(it.stems)]
        term.synonym_starts = list({start for it in synonyms for start in it.starts})
    return literal + [term for term in terms if term in kept]


def _parts(word: str) -> list[str]:
    """An identifier or a path, and the words in it. Text without spaces gives its pairs of characters."""
    parts: list[str] = []
    for at, run in enumerate([word] if word.isascii() else re.split(f"([{_UNSPACED}]+)", word)):
        if at % 2:
            parts += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            parts += [run, *re.split(r"[-_./]+|(?<=[a-z]{2})(?=[A-Z][a-z]{2})", run)]
    return parts
