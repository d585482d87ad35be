"""Ranking sessions for a whole question, without a model.

One scan of the history counts the terms and shortlists sessions. Those are then read closely, and scored by BM25 over
the whole session, by their best passage, and by phrases, names and dates that they share with the question.
"""

from __future__ import annotations

import ntpath
from collections.abc import Iterable
from itertools import islice
from math import tanh

import stringzilla as sz

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.text.matching import fold
from dejavu._features.recall.passages import Passages
from dejavu._features.recall.periods import Period
from dejavu._features.recall.term_stats import TermStats
from dejavu._features.recall.terms import Term
from dejavu._index.blocks import COMMANDS
from dejavu._index.view import IndexView
from dejavu._search.caller import Caller
from dejavu._search.filters import Filters

#: BM25's usual constants.
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
#: The shares of a score. The first two add up to 1, and the others are bonuses.
_WHOLE, _PASSAGE, _PHRASES, _NAMES, _PERIOD = 0.5, 0.5, 0.15, 0.15, 0.3
#: What is left of the score of a session that only searched for the same thing.
_ECHO = 0.5
_SEARCH_COMMANDS = (b"dejavu ", b"deja ")


class Rated:
    def __init__(self, dialogue: Passages, weights: list[float], score: float) -> None:
        self.dialogue, self.session, self.weights, self.score = dialogue, dialogue.session, weights, score
        #: The middle of its best passage.
        self.offset = dialogue.passages[0][1]
        #: The calling agent's own session has just been told the question.
        self.is_calling = False


class Ranker:
    def __init__(self, env: Environment, description: str, terms: list[Term], filters: Filters) -> None:
        self._terms, self._filters = terms, filters
        self._period, self._caller = Period(description, env.clock()), Caller(env)
        #: The index asks again if a session has grown meanwhile, as the caller's own mostly has.
        self._read: dict[tuple[int, str, int], Passages] = {}

    def rank(self, view: IndexView, candidates: int) -> list[Rated]:
        """Best first, with scores that are about 1 for a session that has every term side by side."""
        term_stats = TermStats(view, self._terms)
        shortlist = self._shortlist(view, term_stats, candidates)
        dialogues = [self._dialogue(view, session) for session in shortlist]
        if not any(offsets for dialogue in dialogues for offsets, _ in dialogue.found):
            return []
        term_stats.correct(dialogues)
        rarity, weights = term_stats.rarity_in_sessions(), term_stats.rarity_in_messages()
        typical_size = term_stats.typical_messages * _bytes_per_message(dialogues)
        rated = []
        for dialogue in dialogues:
            dialogue.find_passages(weights)
            if dialogue.passages:
                counts, damping = [sum(it) for _, it in dialogue.found], _damping(len(dialogue.folded) / typical_size)
                score = _WHOLE * sum(weight * it / (it + damping) for weight, it in zip(rarity, counts, strict=True))
                score += self._close_score(dialogue, weights)
                rated.append(Rated(dialogue, weights, score * (_ECHO if self._is_echo(view, dialogue) else 1)))
        calling = self._caller.excluded_rows(view)
        for it in rated:
            it.is_calling = it.session.row in calling
        return rated

    def _dialogue(self, view: IndexView, session: Session) -> Passages:
        key = session.row, session.locator, session.stamp
        if key not in self._read:
            self._read[key] = Passages(view, session, self._terms, self._filters)
        return self._read[key]

    def _shortlist(self, view: IndexView, term_stats: TermStats, size: int) -> list[Session]:
        filters, period, rarity = self._filters, self._period or None, term_stats.rarity_in_sessions()
        scored = []
        for row, messages, started, updated in term_stats.outlines:
            if counts := term_stats.counts.get(row):
                score, damping = 0.0, _damping(messages / term_stats.typical_messages)
                for weight, count in zip(rarity, counts):  # noqa: B905 (the check doubles the time)
                    if count:  # The terms that it holds at all are the most that a passage could hold.
                        score += weight * (_PASSAGE + _WHOLE * count / (count + damping))
                if period:
                    score += _PERIOD * max(period.closeness(started), period.closeness(updated))
                scored.append((score, updated, row))
        rows = [row for _, _, row in sorted(scored, reverse=True)]
        admitted = (
            session
            for session in view.in_order(rows)
            if filters.admits(session)
            and not filters.ended_before(session)
            and session.started[: len(filters.until)] <= filters.until
        )
        return list(islice(admitted, size))

    def _close_score(self, dialogue: Passages, weights: list[float]) -> float:
        session, (passage, offset) = dialogue.session, dialogue.passages[0]
        names = fold(f"{session.title}\n{ntpath.basename(session.cwd)}\n{session.branch}")
        named = sum(weight for weight, term in zip(weights, self._terms, strict=True) if term.occurrences(names)[0])
        score = _PASSAGE * passage + _PHRASES * dialogue.phrase_weight(weights) + _NAMES * named
        return score + _PERIOD * self._period.closeness(dialogue.timestamp(offset) or session.last_active)

    def _is_echo(self, view: IndexView, dialogue: Passages) -> bool:
        """Whether it ran or quotes a search of ours for most of these terms."""
        commands = (text for block in view.blocks(COMMANDS, dialogue.session) for text in block.texts)
        for text in (dialogue.folded, b"\n".join(commands)):
            for command in _SEARCH_COMMANDS:
                for rest in text.split(command)[1:] if sz.contains(text, command) else ():
                    line = rest[:400].partition(b"\n")[0].lower()
                    if 2 * sum(bool(term.occurrences(line)[0]) for term in self._terms) > len(self._terms):
                        return True
        return False


def _bytes_per_message(dialogues: list[Passages]) -> float:
    return sum(len(it.folded) for it in dialogues) / max(1, sum(it.session.messages for it in dialogues))


def _damping(relative_size: float) -> float:
    """BM25 gives a term `count / (count + damping)` of its weight."""
    return _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_size)


def relevance(score: float) -> float:
    """A score on a scale from 0 to 1, in the same order."""
    return round(tanh(max(0, score)), 3)


def without_copies(ranked: Iterable[Rated]) -> list[Rated]:
    """A fork that matches only by what it copied adds nothing to the session that is ranked above it."""
    kept: dict[object, Rated] = {}
    for it in ranked:
        copied = it.dialogue.folded[it.offset :].partition(b"\n")[0], it.offset
        kept.setdefault((it.session.family, copied) if it.session.family else it, it)
    return list(kept.values())
