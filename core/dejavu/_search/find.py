"""`find`: whole sessions ranked by the terms that were said in them."""

from __future__ import annotations

import time

from dejavu._errors import DejavuError
from dejavu._index.blocks import DIALOGUE
from dejavu._index.consult import consult
from dejavu._search.cards import UNKNOWN_DATE, card
from dejavu._search.filters import at_least
from dejavu._session import ASSISTANT, USER
from dejavu._text.matching import fold
from dejavu._text.units import centred

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._environment import Environment
    from dejavu._index.view import IndexView
    from dejavu._search.filters import Filters
    from dejavu._session import Json, Session

USER_WEIGHT = 5
EXCERPTS, EXCERPT_CHARS = 6, 240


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
        ranking = rank(view, terms, filters, user_only, file)
        return ranking.required, [hit_json(view, hit, terms) for hit in ranking.hits[:limit]]

    (required, hits), refreshed = consult(env, filters.sources, question, use_index=filters.use_index)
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
    view: IndexView, terms: list[str], filters: Filters, user_only: bool = False, file: str | None = None
) -> Ranking:
    touched = None
    if file is not None:
        from dejavu._search.touched import FileQuery, calls_on

        touched = calls_on(view, FileQuery(view.env, file))
    elif len(terms) > 1:
        # A session with every term has the longest, which is mostly the rarest and the quickest to look for.
        likely = {row for _, row, _ in view.scan(DIALOGUE, [max(map(fold, terms), key=len)])}
        ranking = _rank_within(view, terms, filters, user_only, likely, None)
        if ranking.required == terms:
            return ranking
    return _rank_within(view, terms, filters, user_only, touched, touched)


def _rank_within(
    view: IndexView,
    terms: list[str],
    filters: Filters,
    user_only: bool,
    rows: Iterable[int] | None,
    touched: dict[int, list[str]] | None,
) -> Ranking:
    needles = [fold(term) for term in terms]
    blocks: dict[int, list[int]] = {row: [] for row in touched} if touched and not terms else {}
    present: dict[int, set[int]] = {row: set() for row in blocks}
    for block_id, row, counts in view.scan(DIALOGUE, needles, rows) if terms else ():
        blocks.setdefault(row, []).append(block_id)
        present.setdefault(row, set()).update(at for at, count in enumerate(counts) if count)

    hits: list[Hit] = []
    # Only sessions with as many terms as the best one matched can be hits, so the others are never opened.
    for level in range(len(terms), -1, -1):
        if any(len(hit.matched) > level for hit in hits):
            break
        for row, session in view.sessions(row for row, found in present.items() if len(found) == level).items():
            if filters.admits(session) and not (terms and filters.ended_before(session)):
                hit = _score(view, Hit(session, blocks[row]), terms, needles, user_only)
                if touched:
                    hit.file_calls = len(touched[row])
                    if not terms:
                        hit.score, hit.timestamps = hit.file_calls, set(touched[row])
                if any(map(filters.covers, hit.timestamps - {""} or [session.last_active])):
                    hits.append(hit)

    hits.sort(key=lambda hit: hit.session.locator)
    hits.sort(key=lambda hit: (len(hit.matched), hit.score, hit.day, hit.session.updated), reverse=True)
    required = hits[0].matched if hits else []
    return Ranking(terms, required, [hit for hit in hits if set(required).issubset(hit.matched)])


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
                    text, day = centred(block.text(at), terms, EXCERPT_CHARS)[0], block.timestamps[at][:10]
                    excerpts.setdefault(text, {"role": role, **({"date": day} if day else {}), "text": text})
                    if len(excerpts) == EXCERPTS:
                        return list(excerpts.values())
    return list(excerpts.values())
