"""Ranking sessions for a whole question on this machine."""

from __future__ import annotations

from itertools import compress
from math import tanh

import stringzilla as sz

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.text.matching import fold
from dejavu._index.blocks import COMMANDS, DEEDS, DIALOGUE
from dejavu._index.view import IndexView
from dejavu._search.caller import Caller
from dejavu._search.dialogue import Dialogue
from dejavu._search.filters import Filters
from dejavu._search.hints import Hints
from dejavu._search.meaning import Closeness, blend
from dejavu._search.relevance import Ranker, Rated, counts_by_term
from dejavu._search.shortlist import shortlist
from dejavu._search.spelling import Vocabulary, mended, slips_among
from dejavu._search.terms import Term, spaced
from dejavu._sessions.marks import marks_of

#: What is left of the score of a session that only searched for the same thing.
_ECHO = 0.3
#: The most that the calling session scores, as a share of the best other one. It has just been told the question.
_CALLER_SHARE = 0.5
_SEARCH_COMMANDS = (b"dejavu ", b"deja ")
#: A misspelled word mostly still begins or ends as it should.
_END_LETTERS = 4
_SPELLING_BLOCKS = 200
_MOST_ANCESTORS = 4


class LocalRecall:
    def __init__(
        self, env: Environment, question: str, terms: list[Term], filters: Filters, closeness: dict[str, Closeness]
    ) -> None:
        self._env = env
        #: After `rank`, as they were probably meant.
        self.terms = self._asked = terms
        self._filters = filters
        self._with_subagents = filters.narrowed()
        self._with_subagents.subagents = True
        self._closeness = closeness
        self._hints = Hints(question, env.clock())
        self._caller = Caller(env)

    def rank(self, view: IndexView, candidates: int) -> tuple[list[Rated], list[float]]:
        """The sessions, best first, and the terms' weights."""
        filters = self._filters
        sizes = view.sizes(filters.subagents)
        subagents = {row: size for row, size in view.sizes(subagents=True).items() if row not in sizes}
        ranker = self._ranker(view, sizes, subagents)
        estimates = ranker.estimates()
        self.terms = list(ranker.terms)
        covers = filters.covers if filters.since or filters.until else None
        ranked = [
            ranker.rate(Dialogue(view, session, marks_of(self._env, session).name, covers))
            for session in shortlist(view, ranker, estimates, candidates, self._hints, self._closeness, self._admits)
        ]
        blend(ranked, self._closeness)
        ranked = [rated for rated in ranked if rated.middles]
        self._hints.favour(ranked)
        for rated in ranked:
            if self._is_echo(view, rated.session):
                rated.score *= _ECHO
            if rated.session.row in subagents:
                rated.session = _first_ancestor(view, rated.session)
        calling = self._caller.excluded_rows(view)
        if best_other := max((rated.score for rated in ranked if rated.session.row not in calling), default=0):
            for rated in ranked:
                if rated.session.row in calling:
                    rated.score = min(rated.score, best_other * _CALLER_SHARE)
        ranked.sort(key=lambda rated: (rated.score, rated.session.updated, rated.session.locator), reverse=True)
        best = {rated.session.row: rated for rated in reversed(ranked)}
        ranked = [rated for rated in ranked if best[rated.session.row] is rated]
        return _without_copies(ranked)[:candidates], ranker.weights

    def _ranker(self, view: IndexView, sizes: dict[int, int], subagents: dict[int, int]) -> Ranker:
        asked = self._asked
        counts = _counts(view, asked)
        ranker = Ranker(asked, counts, sizes, subagents)
        if not (slips := slips_among(ranker.unheard)):
            return ranker
        terms = mended(asked, slips, _vocabulary_near(view, slips))
        counts = [it if term in asked else _counts(view, [term])[0] for term, it in zip(terms, counts, strict=True)]
        return Ranker(terms, counts, sizes, subagents)

    def _admits(self, session: Session) -> bool:
        filters = self._with_subagents
        is_in_time = not filters.ended_before(session) and session.started[: len(filters.until)] <= filters.until
        return is_in_time and filters.admits(session)

    def _is_echo(self, view: IndexView, session: Session) -> bool:
        """Whether it ran or quotes a search of ours for most of these terms."""
        for block in (block for channel in (DIALOGUE, COMMANDS) for block in view.blocks(channel, session)):
            text = b"\n".join(block.texts)
            for command in _SEARCH_COMMANDS:
                for rest in text.split(command)[1:] if sz.contains(text, command) else ():
                    line = spaced(b" " + rest[:400].partition(b"\n")[0].lower() + b" ")
                    if 2 * sum(bool(term.count(line)) for term in self.terms) > len(self.terms):
                        return True
        return False


def _counts(view: IndexView, terms: list[Term]) -> list[dict[int, int]]:
    needles = [needle for term in terms for needle in term.needles]
    return counts_by_term(terms, view.scan(DIALOGUE, needles) + view.scan(DEEDS, needles))


def _vocabulary_near(view: IndexView, slips: list[Term]) -> Vocabulary:
    """The words of the blocks that are likeliest to hold the right spellings: those with both ends, then the rarer."""
    vocabulary = Vocabulary()
    size = min(_END_LETTERS, *(len(term.word) // 2 + 1 for term in slips))
    ends = [fold(end) for term in slips for end in (term.word[:size], term.word[-size:])]
    for channel in (DIALOGUE, DEEDS):
        hits = view.scan(channel, ends)
        holders = [sum(bool(counts[at]) for _, _, counts in hits) for at in range(len(ends))]
        promise = {block: sum(1 / held for held in compress(holders, counts)) for block, _, counts in hits}
        for block in sorted(promise, key=promise.__getitem__, reverse=True)[:_SPELLING_BLOCKS]:
            vocabulary.add(view.folded_text(channel, block))
    for _ in vocabulary.sort_words():
        pass
    return vocabulary


def _first_ancestor(view: IndexView, subagent: Session) -> Session:
    """The session that the user saw, or the subagent itself if that is gone."""
    session = subagent
    for _ in range(_MOST_ANCESTORS):
        kin = view.by_id(session.parent.partition("/")[0]) if session.parent else []
        session = next((it for it in kin if (it.source, it.full_id) == (session.source, session.parent)), subagent)
        if not session.subagent:
            return session
    return subagent


def relevance(score: float) -> float:
    """A score on a scale from 0 to 1, in the same order."""
    return round(tanh(max(0, 1.5 * score)), 3)


def _without_copies(ranked: list[Rated]) -> list[Rated]:
    """A fork that matches only by what it copied adds nothing to the session that is ranked above it."""
    kept: dict[object, Rated] = {}
    for rated in ranked:
        block, at, _ = rated.dialogue.message_at(rated.middles[0] + 1)
        copied = (rated.session.family, rated.middles[0], block.texts[at])
        kept.setdefault(copied if rated.session.family else rated, rated)
    return list(kept.values())
