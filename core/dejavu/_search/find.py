"""`find`: whole sessions ranked by the terms that were said in them."""

from __future__ import annotations

import time

from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import ASSISTANT, USER
from dejavu._base.text.matching import fold
from dejavu._base.text.units import centred
from dejavu._index.blocks import DIALOGUE
from dejavu._index.bloom import can_filter
from dejavu._index.query import query_index
from dejavu._sessions.cards import UNKNOWN_DATE, card

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._base.environment import Environment
    from dejavu._base.model import Json, Session
    from dejavu._index.view import IndexView
    from dejavu._search.filters import Filters

USER_WEIGHT = 5
EXCERPTS, EXCERPT_CHARS = 6, 240
_FEW_SESSIONS = 2000


class Hit:
    """A session with how many of its messages hold each term."""

    def __init__(self, session: Session, block_ids: list[int]) -> None:
        self.session, self.block_ids = session, block_ids
        self.counts: dict[str, dict[str, int]] = {}
        self.matched: list[str] = []
        self.score = self.file_calls = 0
        #: When the terms were said, or without terms when the file was touched.
        self.timestamps: set[str] = set()

    @property
    def day(self) -> str:
        return (max(self.timestamps, default="") or self.session.last_active)[:10]


class Ranking:
    def __init__(self, terms: list[str], required: list[str], hits: list[Hit]) -> None:
        self.terms = terms
        #: The terms that the best session matched. Every hit has them all.
        self.required = required
        self.hits = hits
        #: Of the hits, and of the sessions that would be hits but for a limit and perhaps the bounds in time.
        self.rows = {hit.session.row for hit in hits}


def find(
    env: Environment,
    terms: Iterable[str],
    filters: Filters,
    *,
    limit: int = 5,
    user_only: bool = False,
    file: str | None = None,
) -> Json:
    started = time.perf_counter()
    at_least(1, limit=limit)
    terms = distinct_terms(terms)
    if not terms and file is None:
        raise DejavuError("nothing to find: give at least one term, or --file")

    def question(view: IndexView) -> tuple[list[str], list[Json]]:
        ranking = rank(view, terms, filters, user_only, file, limit)
        return ranking.required, [hit_json(view, hit, terms) for hit in ranking.hits[:limit]]

    (required, hits), refreshed = query_index(env, filters.sources, question, use_index=filters.use_index)
    return {
        "terms": terms,
        "requiredTerms": required,
        "sources": refreshed.sources,
        "hits": hits,
        "truncated": False,
        "skippedStores": refreshed.skipped,
        "elapsedMs": round((time.perf_counter() - started) * 1000),
        "storeTimings": refreshed.timings,
    }


def distinct_terms(terms: Iterable[str]) -> list[str]:
    """Trimmed, without blanks, and in the first spelling of each."""
    spellings: dict[bytes, str] = {}
    for term in filter(None, map(str.strip, terms)):
        spellings.setdefault(fold(term), term)
    return list(spellings.values())


def rank(
    view: IndexView,
    terms: list[str],
    filters: Filters,
    user_only: bool = False,
    file: str | None = None,
    limit: int | None = None,
) -> Ranking:
    """With a `limit`, hits beyond it may be missing, which spares scoring every session that has a common word."""
    ranker = _Ranker(view, terms, filters, user_only, limit)
    if file is not None:
        from dejavu._search.touched import FileQuery, calls_on

        ranker.touched = calls_on(view, FileQuery(view.env, file))
    elif filters.project:
        return ranker.rank(view.rows_by_folder(filters.may_admit_folder))
    elif len(terms) > 1 and can_filter([longest := max(ranker.needles, key=len)]):
        # A session with every term has the longest, which is mostly the rarest and the quickest to look for.
        likely = {row for _, row, _ in view.scan(DIALOGUE, [longest])}
        if len(likely) <= _FEW_SESSIONS and (ranking := ranker.rank(likely)).required == terms:
            return ranking
    return ranker.rank(ranker.touched)


class _Ranker:
    def __init__(self, view: IndexView, terms: list[str], filters: Filters, user_only: bool, limit: int | None) -> None:
        self.view, self.terms, self.filters, self.user_only, self.limit = view, terms, filters, user_only, limit
        self.needles = [fold(term) for term in terms]
        #: For each session's row, when its tools touched the file that was asked for.
        self.touched: dict[int, list[str]] | None = None

    def rank(self, rows: Iterable[int] | None) -> Ranking:
        blocks: dict[int, list[int]] = {row: [] for row in self.touched or () if not self.terms}
        occurrences = {row: list[int]() for row in blocks}
        for block_id, row, counts in self.view.scan(DIALOGUE, self.needles, rows) if self.terms else ():
            blocks.setdefault(row, []).append(block_id)
            earlier = occurrences.get(row)
            occurrences[row] = list(map(int.__add__, earlier, counts)) if earlier else counts

        hits: list[Hit] = []
        contenders: list[Session] = []
        # Only sessions with as many terms as the best one matched can be hits, so the others are never opened.
        for level in range(len(self.terms), -1, -1):
            if any(len(hit.matched) > level for hit in hits):
                break
            rows = (row for row, counts in occurrences.items() if len(counts) - counts.count(0) == level)
            sessions = [session for session in self.view.sessions(rows).values() if self._admits(session)]
            if self.limit and level and not self.user_only:
                if level < len(self.terms):  # The best of them decides which terms are required.
                    leaders = _sorted(self._best(sessions, blocks, occurrences, 1))[:1]
                    held = [list(map(bool, occurrences[hit.session.row])) for hit in leaders]
                    sessions = [it for it in sessions if list(map(bool, occurrences[it.row])) in held]
                contenders = sessions
                hits += self._best(sessions, blocks, occurrences, self.limit)
            else:
                hits += filter(None, (self._hit(session, blocks[session.row]) for session in sessions))
        required = _sorted(hits)[0].matched if hits else []
        ranking = Ranking(self.terms, required, [hit for hit in hits if set(required).issubset(hit.matched)])
        ranking.rows.update(session.row for session in contenders)
        return ranking

    def _admits(self, session: Session) -> bool:
        return self.filters.admits(session) and not (self.terms and self.filters.ended_before(session))

    def _best(
        self, sessions: list[Session], blocks: dict[int, list[int]], occurrences: dict[int, list[int]], limit: int
    ) -> list[Hit]:
        ceilings = {session.row: _ceiling(session, occurrences[session.row]) for session in sessions}
        best: list[Hit] = []
        floor = 0
        for session in sorted(sessions, key=lambda session: -ceilings[session.row]):
            if ceilings[session.row] < floor:
                break
            best += filter(None, [self._hit(session, blocks[session.row])])
            if len(best) >= 2 * limit:
                del _sorted(best)[limit:]
                floor = best[-1].score
        return best

    def _hit(self, session: Session, block_ids: list[int]) -> Hit | None:
        hit = _score(self.view, Hit(session, block_ids), self.terms, self.needles, self.user_only)
        if self.touched:
            hit.file_calls = len(self.touched[session.row])
            if not self.terms:
                hit.score, hit.timestamps = hit.file_calls, set(self.touched[session.row])
        return hit if any(map(self.filters.covers, hit.timestamps - {""} or [session.last_active])) else None


def _ceiling(session: Session, occurrences: list[int]) -> int:
    """The most that a session can score: each occurrence is in a message of its own, and in a prompt if one is left."""
    return sum((USER_WEIGHT - 1) * min(count, session.prompts) + min(count, session.messages) for count in occurrences)


def _sorted(hits: list[Hit]) -> list[Hit]:
    """Best first, in place."""
    hits.sort(key=lambda hit: hit.session.locator)
    hits.sort(key=lambda hit: (len(hit.matched), hit.score, hit.day, hit.session.updated), reverse=True)
    return hits


def _score(view: IndexView, hit: Hit, terms: list[str], needles: list[bytes], user_only: bool) -> Hit:
    counts = {term: {USER: 0, ASSISTANT: 0} for term in terms}
    for block_id in hit.block_ids:
        block = view.block(DIALOGUE, block_id)
        for term, needle in zip(terms, needles, strict=True):
            for at, _ in block.counts(needle):
                counts[term][USER if block.tags[at] == USER else ASSISTANT] += 1
                hit.timestamps.add(block.timestamps[at])
    hit.counts = {term: count for term, count in counts.items() if any(count.values())}
    hit.matched = [term for term, count in hit.counts.items() if count[USER] or not user_only]
    hit.score = sum(USER_WEIGHT * count[USER] + count[ASSISTANT] for count in hit.counts.values())
    return hit


def hit_json(view: IndexView, hit: Hit, terms: list[str]) -> Json:
    return {
        **card(view.env, hit.session, hit.day or UNKNOWN_DATE),
        "score": hit.score,
        "termCounts": hit.counts,
        **({"fileCalls": hit.file_calls} if hit.file_calls else {}),
        "matches": _excerpts(view, hit, terms),
    }


def _excerpts(view: IndexView, hit: Hit, terms: list[str]) -> list[Json]:
    role = USER if any(count[USER] for count in hit.counts.values()) else ASSISTANT
    excerpts: dict[str, Json] = {}
    for term in hit.counts:
        for block in (view.block(DIALOGUE, block_id) for block_id in hit.block_ids):
            for at, _ in block.counts(fold(term)):
                if block.tags[at] == role:
                    text = centred(view.env.mask(block.text(at)), terms, EXCERPT_CHARS)[0]
                    day = block.timestamps[at][:10]
                    excerpts.setdefault(text, {"role": role, **({"date": day} if day else {}), "text": text})
                    if len(excerpts) == EXCERPTS:
                        return list(excerpts.values())
    return list(excerpts.values())
