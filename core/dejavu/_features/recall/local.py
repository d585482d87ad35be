"""Ranking sessions for a whole question on this machine."""

from __future__ import annotations

from math import tanh

import stringzilla as sz

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._index.blocks import COMMANDS, DIALOGUE
from dejavu._index.view import IndexView
from dejavu._search.caller import Caller
from dejavu._search.dialogue import Dialogue
from dejavu._search.filters import Filters
from dejavu._search.meaning import Closeness, blend
from dejavu._search.relevance import Ranker, Rated, counts_by_term
from dejavu._search.shortlist import shortlist
from dejavu._search.terms import Term, spaced
from dejavu._search.time_hints import TimeHint
from dejavu._sessions.marks import marks_of

#: What is left of the score of a session that only searched for the same thing.
_ECHO = 0.3
#: The most that the calling session scores, as a share of the best other one. It has just been told the question.
_CALLER_SHARE = 0.5
_SEARCH_COMMANDS = (b"dejavu ", b"deja ")


class LocalRecall:
    def __init__(
        self, env: Environment, question: str, terms: list[Term], filters: Filters, closeness: dict[str, Closeness]
    ) -> None:
        self._env = env
        self._terms = terms
        self._filters = filters
        self._closeness = closeness
        self._hint = TimeHint(question, env.clock())
        self._caller = Caller(env)

    def rank(self, view: IndexView, candidates: int) -> tuple[list[Rated], list[float]]:
        """The sessions, best first, and the terms' weights."""
        filters = self._filters
        hits = view.scan(DIALOGUE, [needle for term in self._terms for needle in term.needles])
        ranker = Ranker(self._terms, counts_by_term(self._terms, hits), view.sizes(filters.subagents))
        covers = filters.covers if filters.since or filters.until else None
        ranked = [
            ranker.rate(Dialogue(view, session, marks_of(self._env, session).name, covers))
            for session in shortlist(view, ranker.estimates(), candidates, self._hint, self._closeness, self._admits)
        ]
        blend(ranked, self._closeness)
        ranked = [rated for rated in ranked if rated.middles]
        for rated in ranked:
            self._hint.favour(rated)
            if self._is_echo(view, rated.session):
                rated.score *= _ECHO
        calling = self._caller.excluded_rows(view)
        if best_other := max((rated.score for rated in ranked if rated.session.row not in calling), default=0):
            for rated in ranked:
                if rated.session.row in calling:
                    rated.score = min(rated.score, best_other * _CALLER_SHARE)
        ranked.sort(key=lambda rated: (rated.score, rated.session.updated, rated.session.locator), reverse=True)
        return _without_copies(ranked)[:candidates], ranker.weights

    def _admits(self, session: Session) -> bool:
        filters = self._filters
        is_in_time = not filters.ended_before(session) and session.started[: len(filters.until)] <= filters.until
        return is_in_time and filters.admits(session)

    def _is_echo(self, view: IndexView, session: Session) -> bool:
        """Whether it ran or quotes a search of ours for most of these terms."""
        for block in (block for channel in (DIALOGUE, COMMANDS) for block in view.blocks(channel, session)):
            text = b"\n".join(block.texts)
            for command in _SEARCH_COMMANDS:
                for rest in text.split(command)[1:] if sz.contains(text, command) else ():
                    line = spaced(b" " + rest[:400].partition(b"\n")[0].lower() + b" ")
                    if 2 * sum(bool(term.count(line)) for term in self._terms) > len(self._terms):
                        return True
        return False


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
