"""The nearest spelling of a word, among those that the history holds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from dejavu._base.text.matching import fold
from dejavu._search.terms import Term

#: Shorter words have too many neighbours for a guess to be right.
MIN_LETTERS = 4
#: Nobody sees a question's correction, so that takes more certainty.
_SLIP_LETTERS = 5
TWO_EDITS_FROM_LETTERS = 8
MAX_LETTERS = 40
_MAX_WORDS = 400_000
#: Keeps letters, and turns every other ASCII character into a space.
_WORDS_ONLY = bytes(code if code > 127 or chr(code).isalpha() else 32 for code in range(256))
_LETTERS = re.compile(r"[^\W\d_]+")


class Vocabulary:
    def __init__(self) -> None:
        #: In how many sessions each word occurs.
        self._sessions: Counter[bytes] = Counter()
        self._by_length: dict[int, list[str]] = {}
        self._spelled_out = 0
        self._all = ""

    @property
    def is_full(self) -> bool:
        return len(self._sessions) >= _MAX_WORDS

    def add(self, folded: bytes) -> None:
        """Run `sort_words` before asking."""
        self._sessions.update(set(folded.translate(_WORDS_ONLY).split()))

    def sort_words(self) -> Iterator[None]:
        if self._spelled_out == len(self._sessions):
            return
        for word in list(self._sessions)[self._spelled_out :]:
            if MIN_LETTERS - 1 <= len(word) <= 2 * MAX_LETTERS:
                for letters in _LETTERS.findall(word.decode("utf-8", "replace")):
                    self._by_length.setdefault(len(letters), []).append(letters)
            self._spelled_out += 1
            if self._spelled_out % 4000 == 0:
                yield
        self._all = " ".join(map(" ".join, self._by_length.values()))

    def respelled(self, text: str) -> str:
        """With each word that occurs nowhere replaced by the nearest that does. It may be unfinished."""
        return _LETTERS.sub(lambda letters: self.nearest(letters[0], may_be_unfinished=True), text)

    def nearest(self, typed: str, may_be_unfinished: bool = False) -> str:
        word = fold(typed).decode()
        if not MIN_LETTERS <= len(word) <= MAX_LETTERS or word in self._all:
            return typed
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        size = len(word)
        edits = 1 + (len(word) >= TWO_EDITS_FROM_LETTERS)
        whole = [known for length in range(size - edits, size + edits + 1) for known in self._by_length.get(length, ())]
        near = extract(word, whole, scorer=OSA.distance, score_cutoff=edits, limit=None)
        if may_be_unfinished and not near:
            longer = (words for length, words in self._by_length.items() if length > size)
            starts = [known[:size] for words in longer for known in words if known[0] == word[0]]
            near = extract(word, starts, scorer=OSA.distance, score_cutoff=1, limit=None)

        def remoteness(found: tuple[str, float, object]) -> tuple[object, ...]:
            """Of equally near words: the one with the same letters, then the longer, then the commoner."""
            other, distance, _ = found
            return distance, sorted(other) != sorted(word), len(other) < size, -self._sessions[other.encode()], other

        return min(near, key=remoteness)[0] if near else typed


def slips_among(unheard: Sequence[Term]) -> list[Term]:
    """Of the terms that occur nowhere, those that may be misspelled."""
    unknown = [term for term in unheard if not term.is_literal and not term.synonym_starts]
    return [term for term in unknown if term.word.isalpha() and len(term.word) >= _SLIP_LETTERS]


def mended(terms: Sequence[Term], slips: list[Term], vocabulary: Vocabulary) -> list[Term]:
    return [Term(vocabulary.nearest(term.word)) if term in slips else term for term in terms]
