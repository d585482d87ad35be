"""`find`: whole sessions ranked by the terms that were said in them."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable

from dejavu._base.credentials.redactor import terms_in
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import ASSISTANT, USER, Session
from dejavu._base.text.matching import fold, fold_utf8
from dejavu._base.text.units import centred
from dejavu._index.blocks import DIALOGUE
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.dialogue import Dialogue
from dejavu._search.filters import Filters
from dejavu._search.quotes import QUOTE_CHARS, quote_of
from dejavu._search.relevance import CLOSE_LOOKS, Ranker, counts_by_term
from dejavu._search.shortlist import shortlist
from dejavu._search.terms import Term, distinct_terms
from dejavu._sessions.cards import UNKNOWN_DATE, card
from dejavu._sessions.marks import marks_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._search.results import FindHit, FindResult, Quote

EXCERPTS = 6
#: A score is a whole number, for the programs that read it.
_POINTS = 1000
_FEW_SESSIONS = 2000
#: A shorter term is in too many sessions to narrow a search.
_TELLING_BYTES = 6


class Hit:
    """A session with how many of its messages hold each term."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.counts: dict[str, dict[str, int]] = {}
        self.matched: list[str] = []
        self.score = 0
        self.file_calls = 0
        #: When the terms were said, or without terms when the file was touched.
        self.timestamps: set[str] = set()

    @property
    def day(self) -> str:
        return (max(self.timestamps, default="") or self.session.last_active)[:10]


class Ranking:
    def __init__(self, required: list[str], hits: list[Hit], rows: set[int]) -> None:
        #: The terms that the best session matched. Every hit has them all.
        self.required = required
        self.hits = hits
        #: Of the hits, and of the sessions that would be hits but for a limit.
        self.rows = rows


def find(
    env: Environment,
    terms: Iterable[str],
    filters: Filters,
    *,
    limit: int = 5,
    user_only: bool = False,
    file: str | None = None,
) -> FindResult:
    started = time.perf_counter()
    at_least(1, limit=limit)
    terms = distinct_terms(terms)
    if not terms and file is None:
        raise DejavuError("nothing to find: give at least one term, or --file")

    def question(view: IndexView) -> tuple[Ranking, list[FindHit]]:
        ranking = rank(view, terms, filters, user_only, file, limit)
        return ranking, [hit_json(view, hit, terms) for hit in ranking.hits[:limit]]

    (ranking, hits), refreshed = query_index(env, filters.sources, question, use_index=filters.use_index)
    return {
        "terms": terms,
        "requiredTerms": ranking.required,
        "sources": refreshed.sources,
        "hits": hits,
        "total": len(ranking.rows),
        "truncated": False,
        "skippedStores": refreshed.skipped,
        "elapsedMs": round((time.perf_counter() - started) * 1000),
        "storeTimings": refreshed.timings,
    }


def rank(
    view: IndexView,
    terms: list[str],
    filters: Filters,
    user_only: bool = False,
    file: str | None = None,
    limit: int | None = None,
) -> Ranking:
    """With a `limit`, hits beyond it may be missing, which spares reading every session that has a common word."""
    finder = _Finder(view, terms, filters, user_only, limit)
    if file is not None:
        from dejavu._search.touched import FileQuery, calls_on

        return finder.rank_touching(calls_on(view, FileQuery(view.env, file)))
    if filters.project:
        return finder.rank(view.rows_by_folder(filters.may_admit_folder))
    if len(terms) > 1 and len(longest := max(map(fold, terms), key=len)) >= _TELLING_BYTES:
        # A session with every term has the longest, which is mostly the rarest and the quickest to look for.
        likely = {row for _, row, _ in view.scan(DIALOGUE, [longest])}
        if len(likely) <= _FEW_SESSIONS and (ranking := finder.rank(likely)).required == terms:
            return ranking
    return finder.rank(None)


class _Finder:
    def __init__(self, view: IndexView, terms: list[str], filters: Filters, user_only: bool, limit: int | None) -> None:
        self._view = view
        self._terms = terms
        self._needles = [fold(term) for term in terms]
        self._filters = filters
        self._user_only = user_only
        #: Whether a session's counts show that it is a hit, without a look at who said the terms and when.
        self._counts_tell = not (user_only or filters.since or filters.until)
        self._limit = limit
        self._sizes = view.sizes(filters.subagents)

    def rank_touching(self, touched: dict[int, list[str]]) -> Ranking:
        """Of the sessions whose tools touched a file, given by row with the times at which they did."""
        if self._terms:
            ranking = self.rank(touched)
        else:
            hits = [Hit(session) for session in self._view.sessions(touched).values() if self._filters.admits(session)]
            for hit in hits:
                hit.timestamps = set(touched[hit.session.row])
                hit.score = len(touched[hit.session.row])
            hits = _best_first(list(filter(self._is_in_time, hits)))
            ranking = Ranking([], hits, {hit.session.row for hit in hits})
        for hit in ranking.hits:
            hit.file_calls = len(touched[hit.session.row])
        return ranking

    def rank(self, within: Collection[int] | None) -> Ranking:
        literal = [Term(term, is_literal=True) for term in self._terms]
        counts = counts_by_term(literal, self._view.scan(DIALOGUE, self._needles, within))
        sizes = self._sizes if within is None else {row: self._sizes[row] for row in within if row in self._sizes}
        ranker = Ranker([Term(term) for term in self._terms], counts, sizes)
        estimates = ranker.estimates()
        if self._filters.narrows_sessions:
            estimates = {row: estimates[row] for row, it in self._view.sessions(estimates).items() if self._admits(it)}
        held = self._terms_held(counts, estimates)
        if not held:
            return Ranking([], [], set())
        most = max(map(len, held.values()))
        hits = self._rate(ranker, {row: estimates[row] for row in held if len(held[row]) == most})
        required = self._best(hits, 1)[0].matched
        rows = {row for row, terms in held.items() if terms == required}
        hits = [hit for hit in hits if hit.session.row in rows]
        if len(hits) < min(len(rows), self._limit or len(rows)):  # Others crowded them out of the close look.
            hits = self._rate(ranker, {row: estimates[row] for row in rows})
        return Ranking(required, self._best(hits, self._limit), rows)

    def _terms_held(self, counts: list[dict[int, int]], rows: Iterable[int]) -> dict[int, list[str]]:
        """For each session that may be a hit, the terms that it matches."""
        pairs = list(zip(self._terms, counts, strict=True))
        held = {row: [term for term, found in pairs if row in found] for row in rows}
        if self._counts_tell:
            return held
        checked: dict[int, list[str]] = {}
        most = 0
        for session in self._view.in_order(sorted(held, key=lambda row: -len(held[row]))):
            if len(held[session.row]) < most:
                break
            hit = self._counted(Hit(session))
            if self._is_in_time(hit):
                checked[session.row] = hit.matched
                most = max(most, len(hit.matched))
        return checked

    def _rate(self, ranker: Ranker, estimates: dict[int, float]) -> list[Hit]:
        hits = []
        for session in shortlist(self._view, ranker, estimates, self._limit and max(self._limit, CLOSE_LOOKS)):
            dialogue = Dialogue(self._view, session, marks_of(self._view.env, session).name)
            hit = Hit(session)
            hit.score = max(1, round(_POINTS * ranker.rate(dialogue).score))
            hits.append(hit)
        return sorted(hits, key=lambda hit: -hit.score)

    def _best(self, rated: list[Hit], limit: int | None) -> list[Hit]:
        """The first hits, with their counts. Those that tie with the last are counted too, as their days decide."""
        least = rated[:limit][-1].score
        best = [hit if hit.counts else self._counted(hit) for hit in rated if hit.score >= least]
        return _best_first(best)

    def _admits(self, session: Session) -> bool:
        return self._filters.admits(session) and not self._filters.ended_before(session)

    def _is_in_time(self, hit: Hit) -> bool:
        return any(map(self._filters.covers, hit.timestamps - {""} or [hit.session.last_active]))

    def _counted(self, hit: Hit) -> Hit:
        counts = {term: {USER: 0, ASSISTANT: 0} for term in self._terms}
        for block in self._view.blocks(DIALOGUE, hit.session):
            for term, needle in zip(self._terms, self._needles, strict=True):
                for at, _ in block.counts(needle):
                    counts[term][USER if block.tags[at] == USER else ASSISTANT] += 1
                    hit.timestamps.add(block.timestamps[at])
        hit.counts = {term: count for term, count in counts.items() if any(count.values())}
        hit.matched = [term for term, count in hit.counts.items() if count[USER] or not self._user_only]
        return hit


def _best_first(hits: list[Hit]) -> list[Hit]:
    hits.sort(key=lambda hit: hit.session.locator)
    hits.sort(key=lambda hit: (hit.score, hit.day, hit.session.updated), reverse=True)
    return hits


def hit_json(view: IndexView, hit: Hit, terms: list[str]) -> FindHit:
    result: FindHit = {
        **card(view.env, hit.session, hit.day or UNKNOWN_DATE),  # type: ignore[typeddict-item]
        "score": hit.score,
        "termCounts": hit.counts,
        "matches": _excerpts(view, hit, terms),
    }
    if hit.file_calls:
        result["fileCalls"] = hit.file_calls
    return result


def _excerpts(view: IndexView, hit: Hit, terms: list[str]) -> list[Quote]:
    role = USER if any(count[USER] for count in hit.counts.values()) else ASSISTANT
    numbers = view.event_numbers(hit.session)
    excerpts: dict[str, Quote] = {}
    for needle in map(fold, hit.counts):
        for block in view.blocks(DIALOGUE, hit.session):
            for at, _ in block.counts(needle):
                if block.tags[at] == role:
                    message = view.env.redactor.of(hit.session).text(block.text(at))
                    text = centred(message, terms_in(message, terms), QUOTE_CHARS)[0]
                    offset = fold_utf8(block.texts[at]).find(needle)
                    excerpts.setdefault(text, quote_of(numbers, block, at, text, offset))
                    if len(excerpts) == EXCERPTS:
                        return list(excerpts.values())
    return list(excerpts.values())
