"""A word to look for, with the other forms that it takes. `find` imports this, so it does without `re`."""

from __future__ import annotations

from collections.abc import Iterable

import stringzilla as sz

from dejavu._base.text.matching import fold

#: What a match counts for inside another word, as in `retryCount` or `reconnect`.
_PARTIAL_WEIGHT = 0.4
_SYNONYM_WEIGHT = 0.8
#: A shorter start of a word is the start of many others, so its forms are spelled out.
_SHORTEST_START = 4
#: Verbs whose past a stemmer cannot see.
_IRREGULAR = """begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, draw drew drawn, drive drove driven, fall fell fallen, feel felt, find found,
    forget forgot forgotten, freeze froze frozen, give gave given, grow grew grown, hang hung, hide hid hidden,
    hold held, keep kept, know knew known, leave left, lose lost, meet met, pay paid, rebuild rebuilt,
    overwrite overwrote overwritten, rewrite rewrote rewritten, run ran, see saw seen, sell sold, send sent,
    sleep slept, speak spoke spoken, spend spent, stick stuck, take took taken, teach taught, tell told,
    think thought, throw threw thrown, win won, write wrote written"""
_FORMS = {form: group.split() for group in _IRREGULAR.split(",") for form in group.split()}
_ONLY_WORDS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))


def spaced(folded: bytes) -> bytes:
    """With a space for each other ASCII sign, so that a space comes before each word, also those in `a_name`."""
    words: bytes = sz.translate(folded, _ONLY_WORDS)
    return words


def distinct_terms(terms: Iterable[str]) -> list[str]:
    """Trimmed, without blanks, and in the first spelling of each."""
    spellings: dict[bytes, str] = {}
    for term in filter(None, map(str.strip, terms)):
        spellings.setdefault(fold(term), term)
    return list(spellings.values())


class Term:
    def __init__(self, word: str, is_literal: bool = False, particle: str = "") -> None:
        """With the `particle` that follows it, "timed out" also matches `timeout`."""
        self.word = word
        self.is_literal = is_literal
        word = fold(word).decode()
        if not is_literal and word[-1] == "s" and word[:-1].isdecimal():  # As in "403s".
            word = word[:-1]
        #: Folded text, one of which every form holds. Counting these is a quick estimate.
        self.needles = [word.encode()]
        #: How its forms begin in `spaced` text.
        self.starts = [spaced(word.encode())]
        #: What is looked for inside other words.
        self._inner = b""
        self.stems = {word}
        #: How its synonyms begin, if it is part of a question.
        self.synonym_starts: list[bytes] = []
        if not is_literal and word.isascii() and word.isalnum():
            self._inflect(word, particle)

    def _inflect(self, word: str, particle: str) -> None:
        from Stemmer import Stemmer  # The terms of `find` are literal.

        stem = Stemmer("english", 0).stemWord
        forms = _FORMS.get(word) or _FORMS.get(stem(word)) or [word]
        self.stems = set(map(stem, forms))
        roots = _without_longer({_shared_start(form, stem(form)) for form in forms})
        self.needles = [root.encode() for root in roots]
        starts = {f" {own}{particle}" for own in self.stems} if particle else set()
        for root in roots:
            endings = ("", "s", "es", "e", "ed", "ing", f"{root[-1]}ed", f"{root[-1]}ing", "y", "ies", "ied")
            spellings = {root + ending for ending in endings if stem(root + ending) in self.stems} | set(forms)
            if len(root) < _SHORTEST_START:
                starts |= {f" {spelling} " for spelling in spellings}
            else:  # Where the root has lost a letter, one of its forms must supply the next.
                starts |= {f" {spelling[: len(root) + (root not in self.stems)]}" for spelling in spellings}
        self.starts = [start.encode() for start in _without_longer(starts)]
        inner = min(self.stems, key=len) if word.startswith(tuple(self.stems)) and len(roots[0]) > 3 else word
        self._inner = inner.encode() if len(inner) >= _SHORTEST_START else b""

    def count(self, words: bytes) -> float:
        """How often it occurs in `spaced` text."""
        whole: int = sum([sz.count(words, start) for start in self.starts])
        anywhere: int = sz.count(words, self._inner) if self._inner else 0
        return whole + _PARTIAL_WEIGHT * max(0, anywhere - whole)

    def count_synonyms(self, words: bytes) -> float:
        return _SYNONYM_WEIGHT * sum(map(words.count, self.synonym_starts))

    def presence(self, words: bytes) -> float:
        """For a short `spaced` text: 1 if it begins a word there, less if only a synonym does, or else 0."""
        if any(map(words.__contains__, self.starts)):
            return 1
        return _SYNONYM_WEIGHT * any(map(words.__contains__, self.synonym_starts))

    def highlights(self) -> list[str]:
        """The texts by which to show it in a message. A word of two letters has none: it lies inside too many."""
        roots = [needle.decode() for needle in self.needles]
        if len(self.word.encode()) < 3:
            return []
        return list(dict.fromkeys([self.word, *(root for root in roots if len(root) >= _SHORTEST_START)]))

    def marks(self, words: bytes) -> list[bytes]:
        """The texts by which it shows in `spaced` text: its forms, or failing those the part of another word."""
        present = [start for start in self.starts if sz.contains(words, start)]
        return present or ([self._inner] if self._inner and sz.contains(words, self._inner) else [])


def _shared_start(word: str, stem: str) -> str:
    """Without the last letter where forms differ in it: cache and caching, retry and retries."""
    start = next(stem[:size] for size in range(len(stem), -1, -1) if word.startswith(stem[:size]))
    if len(start) < 3:  # As for `dying`, whose stem is `die`.
        return word
    return start[:-1] if start == stem and start[-1] in "ei" and len(start) > 3 else start


def _without_longer(starts: set[str]) -> list[str]:
    return sorted(start for start in starts if not any(start != other and start.startswith(other) for other in starts))
