"""The words of a question that are worth looking for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from dejavu._base.text.matching import word_set
from dejavu._search.terms import distinct_terms

#: Scripts see these in `recall`'s keywords, so they are fixed.
STOPWORDS = word_set(
    """about after again all also and any are been before being but can chat conversation could did does doing done
    earlier for from had has have how into its just last made make not one our out over previous remember session
    sessions should some talked than that the their them then there these they thing things this those time was were
    what when where which while who why will with worked would you your"""
)
FUNCTION_WORDS = STOPWORDS | word_set(
    """am an aren as at be by couldn didn do doesn don during hadn hasn haven he her hers him his if in is isn it ll
    many may me might much must my no of on or re she shouldn so to us ve wasn we weren whom whose wouldn"""
)
MOST_KEYWORDS = 6
_SHORTEST_KEYWORD = 3
_JOINERS = "-_./"


def split_words(text: str) -> list[str]:
    """Paths and identifiers stay whole. Marks count as letters, or Hindi and decomposed accents would fall apart."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
        text = "".join(char if char in _JOINERS or unicodedata.category(char)[0] in "LNM" else " " for char in text)
    return [word for piece in re.split(r"[^\w./\x80-\U0010ffff-]+", text) if (word := piece.strip(_JOINERS))]


def telling_words(text: str) -> list[str]:
    """Lowercased and distinct, without short words and stopwords."""
    words = dict.fromkeys(word.lower() for word in split_words(text))
    return [word for word in words if len(word) >= _SHORTEST_KEYWORD and word not in STOPWORDS]


def keywords(description: str, given: Iterable[str]) -> list[str]:
    """The terms that were given, then the description's longest words."""
    given = distinct_terms(given)
    words = distinct_terms([*given, *(word for word in telling_words(description) if not word.isdigit())])
    return given + sorted(words[len(given) :], key=len, reverse=True)[:MOST_KEYWORDS]
