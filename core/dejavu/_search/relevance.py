"""The one ranking of sessions, behind `find`, `recall` and the browser.

Counts from one scan of the history give a rough order. The first sessions in it are then read closely, and scored by
BM25F over the whole session, by their best passage, and by the pairs of words that stand together as in the question.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import log
from operator import mul

import stringzilla as sz

from dejavu._base.text.matching import fold
from dejavu._search.terms import spaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.model import Session
    from dejavu._search.dialogue import Dialogue
    from dejavu._search.terms import Term

#: So many sessions are read closely, unless more are asked for.
CLOSE_LOOKS = 30
#: BM25's k1 and b. Sessions are long and repeat their subject, so a count saturates late.
_SATURATION = 8.0
_LENGTH_EFFECT = 0.85
#: What an occurrence counts for there, on top of what it counts in the whole text.
_IN_TITLE = 8.0
_IN_PLACE = 1.0
_IN_OPENING = 1.5
_IN_PROMPT_START = 4.0
#: The shares of a score. The first two add up to 1.
_WHOLE = 0.7
_PASSAGE = 0.3
_PAIRS = 0.3
#: For how much of the title the terms account for. A short title counts as if it had a few more words.
_TITLE_COVER = 0.3
_TITLE_PADDING = 3
#: About what a term in the title or the opening will add.
_AT_A_GLANCE = 0.4
#: A word that names a subject is repeated where it occurs at all, and a turn of phrase is not.
_REPETITION = 0.3
#: Memory is often wrong about the rarest word, so the terms' weights are drawn together by this power.
_EVENNESS = 0.5
#: Added to every length, since among sessions of a few words none is long.
_LENGTH_PADDING_BYTES = 200
#: A long session has more chances of holding any words together.
_CHANCE = 0.3
#: What is left of a subagent's score. It is short and to the point, but the user did not see it.
_SUBAGENT_SHARE = 0.5
#: A term this many bytes from the middle of a passage counts half.
_REACH_BYTES = 200
#: Two terms are a pair if their starts lie no further apart than the first is long, plus room for a few small words.
_PAIR_GAP_BYTES = 30
#: Passages are tried around this many occurrences, the rarest terms' first.
_MOST_MIDDLES = 40


class Rated:
    """A session that was read closely."""

    def __init__(self, dialogue: Dialogue, score: float, marks: list[list[bytes]], middles: list[int]) -> None:
        self.dialogue = dialogue
        #: What it is listed as: for a subagent's dialogue, that may be the parent.
        self.session = dialogue.session
        #: About 1 if it is all about the terms, and has them side by side.
        self.score = score
        #: For each term, what `Term.marks` says.
        self.marks = marks
        #: The middles of its passages, best first.
        self.middles = middles


class Ranker:
    def __init__(
        self,
        terms: Sequence[Term],
        counts: Sequence[Mapping[int, int]],
        sizes: Mapping[int, int],
        subagents: Mapping[int, int] | None = None,
    ) -> None:
        """By a session's row: for each term its needles' count where there is any, and the dialogue's length.

        `subagents` has the lengths of those that count for their parents. They make no term more common.
        """
        self._subagents = subagents or {}
        self.terms = terms
        self._counts = counts
        self._sizes = sizes
        self._typical_size = _LENGTH_PADDING_BYTES + sum(sizes.values()) / max(1, len(sizes))
        holders = [len(sizes.keys() & found.keys()) or any(row in found for row in self._subagents) for found in counts]
        #: The terms that occur nowhere.
        self.unheard = [term for term, held in zip(terms, holders, strict=True) if not held]
        totals = [sum(found.values()) for found in counts]
        passages = self._typical_size * len(sizes) / (2 * _REACH_BYTES)
        #: The share of the sessions that hold each term.
        self.commonness = [held / max(1, len(sizes)) for held in holders]
        # How rare each term is among sessions, and among passages.
        by_session = [held and log(1 + (len(sizes) - held + 0.5) / (held + 0.5)) for held in holders]
        by_passage = [total and log(2 + passages / (total + 0.5)) for total in totals]
        repeats = [(total / max(1, len(found))) ** _REPETITION for total, found in zip(totals, counts, strict=True)]
        self._rarity = _shares(list(map(mul, by_session, repeats)))
        self.weights = _shares(list(map(mul, by_passage, repeats)))

    def estimates(self) -> dict[int, float]:
        """A rough score for each session or subagent that holds any term."""
        scores = self._estimates(self._sizes)
        scores.update((row, _SUBAGENT_SHARE * score) for row, score in self._estimates(self._subagents).items())
        return scores

    def _estimates(self, sizes: Mapping[int, int]) -> dict[int, float]:
        slope = _SATURATION * _LENGTH_EFFECT / self._typical_size
        base = _SATURATION * (1 - _LENGTH_EFFECT) + slope * _LENGTH_PADDING_BYTES
        scores: dict[int, float] = {}
        for rarity, found in zip(self._rarity, self._counts, strict=True):
            for row in sizes.keys() & found.keys():
                count = found[row]
                # The terms that it holds at all are the most that a passage could hold.
                share = _PASSAGE + _WHOLE * count / (count + base + slope * sizes[row])
                scores[row] = scores.get(row, 0) + rarity * share
        return scores

    def glance(self, session: Session) -> float:
        """What its title and first words add to its estimate."""
        words = spaced(fold(f" {session.title} {session.opening} "))
        return _AT_A_GLANCE * sum(map(mul, self._rarity, (term.presence(words) for term in self.terms)))

    def rate(self, dialogue: Dialogue) -> Rated:
        length = (
            1 - _LENGTH_EFFECT + _LENGTH_EFFECT * (dialogue.said_bytes + _LENGTH_PADDING_BYTES) / self._typical_size
        )
        whole = in_title = title_terms = 0.0
        marks = []
        for term, rarity, weight in zip(self.terms, self._rarity, self.weights, strict=True):
            named = min(1, term.count(dialogue.title))
            in_title += weight * named
            named = max(named, term.presence(dialogue.title))
            title_terms += named
            count = _IN_TITLE * named + _IN_PLACE * term.count(dialogue.place)
            # Anywhere else, synonyms are mostly there by chance.
            count += _IN_PROMPT_START * term.count_synonyms(dialogue.prompt_starts) / length
            marks.append(term.marks(dialogue.words))
            if marks[-1]:
                count += _IN_OPENING * min(1, term.count(dialogue.opening))
                count += (term.count(dialogue.words) + _IN_PROMPT_START * term.count(dialogue.prompt_starts)) / length
            whole += rarity * count / (count + _SATURATION)
        passages, pairs = self._passages(dialogue.words, marks)
        nearness = _PAIRS * pairs + _PASSAGE * max(in_title, passages[0][0] if passages else 0)
        score = _WHOLE * whole + nearness / max(1, length) ** _CHANCE
        score += _TITLE_COVER * title_terms / (_TITLE_PADDING + len(dialogue.title.split()))
        if dialogue.session.row in self._subagents:
            score *= _SUBAGENT_SHARE
        return Rated(dialogue, score, marks, [-middle for _, middle in passages])

    def _passages(self, words: bytes, marks: list[list[bytes]]) -> tuple[list[tuple[float, int]], float]:
        """Each passage's score and negated middle, best first; and the weight of the pairs that were met."""
        held = sorted((at for at, found in enumerate(marks) if found), key=self.weights.__getitem__, reverse=True)
        passages = []
        pairs = {}
        for own, middle in _middles(words, marks, held):
            start = max(0, middle - 3 * _REACH_BYTES)
            before = words[start:middle]
            after = words[middle : middle + 3 * _REACH_BYTES]
            score = self.weights[own]
            for other in held:
                if other == own:
                    continue
                ahead, behind = _distances(before, after, marks[other])
                score += self.weights[other] / (1 + (min(ahead, behind) / _REACH_BYTES) ** 2)
                if abs(other - own) == 1:
                    first = min(own, other)
                    if (ahead if first == own else behind) <= len(self.terms[first].word) + _PAIR_GAP_BYTES:
                        pairs[first] = min(self.weights[own], self.weights[other])
            passages.append((score, -middle))
        return sorted(passages, reverse=True), sum(pairs.values())


def _middles(words: bytes, marks: list[list[bytes]], held: list[int]) -> list[tuple[int, int]]:
    """Some occurrences, each as its term and offset. A term alone needs no more than an excerpt does."""
    most = _MOST_MIDDLES if len(held) > 1 else 3
    middles: list[tuple[int, int]] = []
    for term in held:
        for mark in marks[term]:
            at = -1
            while len(middles) < most and (at := sz.find(words, mark, at + 1)) >= 0:
                middles.append((term, at))
    return middles


def _distances(before: bytes, after: bytes, marks: list[bytes]) -> tuple[float, float]:
    """From a middle to the next start of a term, and to the one before."""
    ahead = behind = float("inf")
    for mark in marks:
        if 0 <= (at := after.find(mark)) < ahead:
            ahead = at
        if (at := before.rfind(mark)) >= 0 and len(before) - at < behind:
            behind = len(before) - at
    return ahead, behind


def counts_by_term(terms: Sequence[Term], hits: Iterable[tuple[int, int, list[int]]]) -> list[dict[int, int]]:
    """What `Ranker` takes, from a scan of the index for all the terms' needles."""
    counts: list[dict[int, int]] = [{} for _ in terms]
    owners = [found for term, found in zip(terms, counts, strict=True) for _ in term.needles]
    for _, row, numbers in hits:
        for found, number in zip(owners, numbers):  # noqa: B905 - the check doubles the time
            if number:
                found[row] = found.get(row, 0) + number
    return counts


def _shares(weights: list[float]) -> list[float]:
    """They add up to 1. A word that was never said gets less than a rare one, since it may be a slip."""
    absent = sum(weights) / max(1, len(weights)) / 2 or 1
    evened = [(weight or absent) ** _EVENNESS for weight in weights]
    return [weight / sum(evened) for weight in evened]
