"""Ranking sessions for a whole question, without a model.

One scan of the history counts the terms and shortlists sessions. Those are then read closely, and scored by BM25 over
the whole session, by their best passage, and by phrases, names and dates that they share with the question.
"""

from __future__ import annotations

import ntpath
from math import log, tanh

import stringzilla as sz

from dejavu._index.blocks import COMMANDS, DIALOGUE
from dejavu._recall.passages import Dialogue
from dejavu._recall.periods import Period
from dejavu._search.caller import Caller
from dejavu._text.matching import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._environment import Environment
    from dejavu._index.view import IndexView
    from dejavu._recall.terms import Term
    from dejavu._search.filters import Filters
    from dejavu._session import Session

#: BM25's usual constants.
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
#: The shares of a score. The first two add up to 1, and the others are bonuses.
_WHOLE, _PASSAGE, _PHRASES, _NAMES, _PERIOD = 0.5, 0.5, 0.15, 0.15, 0.3
#: What is left of the score of a session that only searched for the same thing.
_ECHO = 0.5
_SEARCH_COMMANDS = (b"dejavu ", b"deja ")


class Rated:
    def __init__(self, dialogue: Dialogue, weights: list[float], score: float) -> None:
        self.dialogue, self.session, self.weights, self.score = dialogue, dialogue.session, weights, score
        #: The middle of its best passage.
        self.offset = dialogue.passages[0][1]


class Ranker:
    def __init__(self, env: Environment, description: str, terms: list[Term], filters: Filters) -> None:
        self._terms, self._filters = terms, filters
        self._period, self._caller = Period(description, env.clock()), Caller(env)
        #: The index asks again if a session has grown meanwhile, as the caller's own mostly has.
        self._read: dict[tuple[int, str, int], Dialogue] = {}

    def rank(self, view: IndexView, candidates: int) -> list[Rated]:
        """Best first, with scores that are about 1 for a session that has every term side by side."""
        census = _Census(view, self._terms)
        calling = self._caller.excluded_rows(view)
        shortlist = self._shortlist(census, calling, candidates)
        dialogues = [self._dialogue(view, session) for session in shortlist]
        if not any(offsets for dialogue in dialogues for offsets, _ in dialogue.found):
            return []
        census.correct(dialogues)
        rarity, weights = census.rarity_in_sessions(), census.rarity_in_messages()
        typical_size = census.typical_messages * _bytes_per_message(dialogues)
        rated = []
        for dialogue in dialogues:
            dialogue.find_passages(weights)
            if dialogue.passages:
                counts = [sum(counts) for _, counts in dialogue.found]
                score = _WHOLE * _bm25(counts, rarity, len(dialogue.folded) / typical_size)
                score += self._close_score(dialogue, weights)
                rated.append(Rated(dialogue, weights, score * (_ECHO if self._is_echo(view, dialogue) else 1)))
        return rated

    def _dialogue(self, view: IndexView, session: Session) -> Dialogue:
        key = session.row, session.locator, session.stamp
        if key not in self._read:
            self._read[key] = Dialogue(view, session, self._terms, self._filters)
        return self._read[key]

    def _shortlist(self, census: _Census, excluded: set[int], size: int) -> list[Session]:
        filters, rarity = self._filters, census.rarity_in_sessions()
        total, scored = sum(rarity), []
        for row, counts in census.counts.items():
            session = census.sessions[row]
            if row in excluded or not filters.admits(session) or filters.ended_before(session):
                continue
            if not filters.until or session.started[: len(filters.until)] <= filters.until:
                # The terms that it holds at all are the most that a passage could hold.
                score = _PASSAGE * sum([weight for weight, count in zip(rarity, counts, strict=True) if count]) / total
                score += _WHOLE * _bm25(counts, rarity, session.messages / census.typical_messages)
                if self._period:
                    score += _PERIOD * max(map(self._period.closeness, (session.started, session.updated)))
                scored.append((score, session.updated, session.locator, session))
        scored.sort(key=lambda it: it[:3], reverse=True)
        return [it[3] for it in scored[:size]]

    def _close_score(self, dialogue: Dialogue, weights: list[float]) -> float:
        session, (passage, offset) = dialogue.session, dialogue.passages[0]
        names = fold(f"{session.title}\n{ntpath.basename(session.cwd)}\n{session.branch}")
        named = sum(weight for weight, term in zip(weights, self._terms, strict=True) if term.occurrences(names)[0])
        score = (_PASSAGE * passage + _PHRASES * dialogue.phrase_weight(weights) + _NAMES * named) / sum(weights)
        return score + _PERIOD * self._period.closeness(dialogue.timestamp(offset) or session.last_active)

    def _is_echo(self, view: IndexView, dialogue: Dialogue) -> bool:
        """Whether it ran or quotes a search of ours for most of these terms."""
        commands = (text for block in view.blocks(COMMANDS, dialogue.session) for text in block.texts)
        for text in (dialogue.folded, b"\n".join(commands)):
            for command in _SEARCH_COMMANDS:
                for rest in text.split(command)[1:] if sz.contains(text, command) else ():
                    line = rest[:400].partition(b"\n")[0].lower()
                    if 2 * sum(bool(term.occurrences(line)[0]) for term in self._terms) > len(self._terms):
                        return True
        return False


class _Census:
    """How often each term occurs in each session. Counted as substrings, until `correct` has been called."""

    def __init__(self, view: IndexView, terms: list[Term]) -> None:
        self.sessions = view.sessions()
        self._messages = sum(session.messages for session in self.sessions.values())
        self.typical_messages = max(1, self._messages / max(1, len(self.sessions)))
        owners = [at for at, term in enumerate(terms) for _ in term.needles]
        self.counts: dict[int, list[int]] = {}
        for _, row, counts in view.scan(DIALOGUE, [needle for term in terms for needle in term.needles]):
            if row in self.sessions:
                totals = self.counts.setdefault(row, [0] * len(terms))
                for owner, count in zip(owners, counts, strict=True):
                    totals[owner] += count
        columns = list(zip(*self.counts.values(), strict=True)) or [()] * len(terms)
        self._holders: list[float] = [len(column) - column.count(0) for column in columns]
        self._totals: list[float] = [sum(column) for column in columns]

    def correct(self, sample: list[Dialogue]) -> None:
        """Discount `art` in `start` and the like, by their share in the sessions that were read closely."""
        for at in range(len(self._totals)):
            rough = [self.counts[it.session.row][at] for it in sample]
            exact = [sum(it.found[at][1]) for it in sample]
            if any(rough):
                self._totals[at] *= min(1, sum(exact) / sum(rough))
                self._holders[at] *= sum(min(1, count) for count in exact) / (len(rough) - rough.count(0))

    def rarity_in_sessions(self) -> list[float]:
        sessions = len(self.sessions)
        return _with_absent(log(1 + (max(0, sessions - it) + 0.5) / (it + 0.5)) if it else 0 for it in self._holders)

    def rarity_in_messages(self) -> list[float]:
        return _with_absent(log(2 + self._messages / (total + 0.5)) if total else 0 for total in self._totals)


def _with_absent(weights: Iterable[float]) -> list[float]:
    """A word that was never said lowers every score, but by less than a rare one, since it may be a slip."""
    weights = list(weights)
    absent = sum(weights) / len(weights) / 2 or 1
    return [weight or absent for weight in weights]


def _bytes_per_message(dialogues: list[Dialogue]) -> float:
    return sum(len(it.folded) for it in dialogues) / max(1, sum(it.session.messages for it in dialogues))


def _bm25(counts: Iterable[float], rarity: list[float], relative_size: float) -> float:
    """As a share of the most that these terms can give."""
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_size)
    return sum([weight * count / (count + damping) for weight, count in zip(rarity, counts, strict=True)]) / sum(rarity)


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
