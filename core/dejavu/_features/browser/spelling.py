"""The nearest spelling of a query, among the words that the history holds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from dejavu._base.text.matching import fold
from dejavu._features.browser.catalog import Catalog
from dejavu._features.browser.query import Query

#: Shorter words have too many neighbours for a guess to be right.
MIN_LETTERS = 4
TWO_EDITS_FROM_LETTERS = 8
MAX_LETTERS = 40
_MAX_WORDS = 400_000
_STEP_BYTES = 100_000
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

    def learn(self, catalog: Catalog) -> Iterator[None]:
        """Take in the held texts and every title, a step at a time."""
        unpaused = 0
        for entry in catalog.entries:
            if not entry.is_learned and len(self._sessions) < _MAX_WORDS:
                data = entry.text.data if entry.text else entry.folded_title
                for start in range(0, len(data), _STEP_BYTES):
                    piece = data[start : start + _STEP_BYTES + MAX_LETTERS]
                    self._sessions.update(set(piece.translate(_WORDS_ONLY).split()))
                    if (unpaused := unpaused + len(piece)) > _STEP_BYTES:
                        unpaused = 0
                        yield
                entry.is_learned = True
        yield from self._sort_words()

    def _sort_words(self) -> Iterator[None]:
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

    def corrected(self, query: Query) -> str:
        """The query's text, with each word that occurs nowhere replaced by the nearest that does."""
        text = query.text
        for token in reversed(query.tokens):
            if not token.key and not token.negated and token.value.strip() in query.terms:
                word = _LETTERS.sub(lambda letters: self._nearest(letters[0]), text[token.start : token.end])
                text = text[: token.start] + word + text[token.end :]
        return text

    def _nearest(self, typed: str) -> str:
        word = fold(typed).decode()
        if not MIN_LETTERS <= len(word) <= MAX_LETTERS or word in self._all:
            return typed
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        size = len(word)
        edits = 1 + (len(word) >= TWO_EDITS_FROM_LETTERS)
        whole = [known for length in range(size - edits, size + edits + 1) for known in self._by_length.get(length, ())]
        near = extract(word, whole, scorer=OSA.distance, score_cutoff=edits, limit=None)
        if not near:  # The word may be unfinished as well as mistyped.
            longer = (words for length, words in self._by_length.items() if length > size)
            starts = [known[:size] for words in longer for known in words if known[0] == word[0]]
            near = extract(word, starts, scorer=OSA.distance, score_cutoff=1, limit=None)

        def remoteness(found: tuple[str, float, object]) -> tuple[object, ...]:
            """Of equally near words: the one with the same letters, then the longer, then the commoner."""
            other, distance, _ = found
            return distance, sorted(other) != sorted(word), len(other) < size, -self._sessions[other.encode()], other

        return min(near, key=remoteness)[0] if near else typed
