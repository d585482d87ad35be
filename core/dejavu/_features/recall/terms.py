"""A question as terms, each of which matches the forms of one word."""

from __future__ import annotations

import re
from collections.abc import Iterable

import stringzilla as sz
from Stemmer import Stemmer

from dejavu._base.text.matching import fold
from dejavu._search.find import distinct_terms
from dejavu._search.words import FUNCTION_WORDS, split_words

#: Each costs a pass over the history.
MOST_TERMS = 12
#: What a match counts for inside another word, as in `retryCount` or `reconnect`. Shorter ones are chance.
PARTIAL_WEIGHT, _SHORTEST_PARTIAL = 0.4, 4
#: Verbs whose past a stemmer cannot see.
_IRREGULAR = """begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, draw drew drawn, drive drove driven, fall fell fallen, feel felt, find found,
    forget forgot forgotten, freeze froze frozen, give gave given, grow grew grown, hang hung, hide hid hidden,
    hold held, keep kept, know knew known, leave left, lose lost, meet met, pay paid, rebuild rebuilt,
    overwrite overwrote overwritten, rewrite rewrote rewritten, run ran, see saw seen, sell sold, send sent,
    sleep slept, speak spoke spoken, spend spent, stick stuck, take took taken, teach taught, tell told,
    think thought, throw threw thrown, win won, write wrote written"""
_FORMS = {form: group.split() for group in _IRREGULAR.split(",") for form in group.split()}
#: Chinese, Japanese and Thai put no spaces between words.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_PHRASAL_VERB = re.compile(r"\b([a-z]+)[ -](?=(back|down|in|off|out|over|up)\b)")
_LONGEST_WORD_BYTES = 60
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789")

#: Where a term occurs in a text, in order, and what each occurrence counts for.
Occurrences = tuple[list[int], list[float]]


class Term:
    def __init__(self, word: str, literal: bool = False, particle: str = "") -> None:
        """With the `particle` that follows it, "timed out" also matches `timeout`."""
        self.word = word
        word = word[:-1] if not literal and word[-1] == "s" and word[:-1].isdecimal() else word  # As in "403s".
        self._literal = literal or not (word.isascii() and word.isalnum())
        self._stem = Stemmer("english", 0).stemWord
        forms = [] if self._literal else _FORMS.get(word) or _FORMS.get(self._stem(word)) or [word]
        self.stems = {self._stem(fold(form)) for form in forms} or {fold(word)}
        starts = {fold(_shared_start(form, self._stem(form))) for form in forms} or self.stems
        #: Folded text, one of which every form of the word starts with.
        self.needles = sorted(it for it in starts if not any(it != other and it.startswith(other) for other in starts))
        if forms and particle:
            self.stems |= {self._stem(stem + particle.encode()) for stem in self.stems}
        self._weights: dict[bytes, float] = {}

    def occurrences(self, folded: bytes) -> Occurrences:
        offsets: list[int] = []
        weights: list[float] = []
        for needle in self.needles:
            first = sz.find(folded, needle)
            if first < 0:
                continue
            if self._literal:
                offsets = [match.start() for match in re.compile(re.escape(needle)).finditer(folded, first)]
                return offsets, [1] * len(offsets)
            known, counts_in_part = self._weights, len(needle) >= _SHORTEST_PARTIAL
            for match in re.compile(re.escape(needle) + rb"[a-z0-9]*").finditer(folded, first):
                at, weight = match.start(), known.get(match[0])
                if weight is None:
                    weight = known[match[0]] = self._weight(match[0])
                if weight == 1 and not (at and folded[at - 1] in _WORD_BYTES):
                    offsets.append(at)
                    weights.append(1)
                elif weight and counts_in_part:
                    offsets.append(at)
                    weights.append(PARTIAL_WEIGHT)
        if len(self.needles) == 1:
            return offsets, weights
        found = sorted(zip(offsets, weights, strict=True))
        return [at for at, _ in found], [weight for _, weight in found]

    def spelling(self, folded: bytes, offset: int) -> str:
        """The word at one of its occurrences."""
        word = None if self._literal else re.match(rb"[a-z0-9]+", folded[offset : offset + _LONGEST_WORD_BYTES])
        return word[0].decode() if word else self.word

    def _weight(self, word: bytes) -> float:
        """A form of the term counts whole, and a word that starts with one in part."""
        starts = (start for stem in self.stems for start in (stem, stem[:-1] + b"y" if stem.endswith(b"i") else stem))
        return 1 if self._stem(word) in self.stems else PARTIAL_WEIGHT * word.startswith(tuple(starts))


def _shared_start(word: str, stem: str) -> str:
    """Without the last letter where forms differ in it: cache and caching, retry and retries."""
    start = next(stem[:size] for size in range(len(stem), -1, -1) if word.startswith(stem[:size]))
    if len(start) < 3:  # As for `dying`, whose stem is `die`.
        return word
    return start[:-1] if start == stem and start[-1] in "ei" and len(start) > 3 else start


def terms_of(description: str, given: Iterable[str] = ()) -> list[Term]:
    """In written order, after the given ones, which are literal. Of too many, the longest are kept."""
    literal = [Term(word, literal=True) for word in distinct_terms(given)]
    known = {fold(term.word) for term in literal}
    terms, particles = [], dict(_PHRASAL_VERB.findall(description.lower()))
    for word in dict.fromkeys(part.lower() for whole in split_words(description) for part in _parts(whole)):
        if word not in FUNCTION_WORDS and len(word.encode()) > 1 and fold(word) not in known:
            term = Term(word, particle=particles.get(word, ""))
            if known.isdisjoint(term.stems):
                terms.append(term)
                known |= term.stems
    kept = sorted(terms, key=lambda term: -len(term.word))[:MOST_TERMS]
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
