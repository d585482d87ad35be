"""`recall`: the sessions that best fit a description, rated on this machine or by Jev."""

from __future__ import annotations

import time
from collections.abc import Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least
from dejavu._features.recall.local import LocalRecall, relevance
from dejavu._features.recall.omp_key import key_from_omp, may_have_key
from dejavu._features.recall.results import Rating, RecallHit, RecallResult
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._search.meaning import Closeness, meaning_may_fail, meaning_of
from dejavu._search.questions import terms_of
from dejavu._search.quotes import best_quotes
from dejavu._search.relevance import Rated
from dejavu._search.terms import Term
from dejavu._search.words import keywords as keywords_of
from dejavu._sessions.cards import UNKNOWN_DATE, card

LOCAL = "local"
DEFAULT_MODEL = "jev-latest"
DEFAULT_LIMIT = 5
DEFAULT_CANDIDATES = 30
DEFAULT_THRESHOLD = 0.2
_NO_KEYWORDS = "the description has no word to look for: say more, or give a term with -k"


def recall(
    env: Environment,
    description: str,
    filters: Filters,
    *,
    keywords: Sequence[str] = (),
    limit: int = DEFAULT_LIMIT,
    candidates: int = DEFAULT_CANDIDATES,
    threshold: float = DEFAULT_THRESHOLD,
    model: str = DEFAULT_MODEL,
    semantic: bool = True,
) -> RecallResult:
    """The model `LOCAL`, or any other without a key, sends nothing. `semantic` uses any vectors of `index embed`."""
    started = time.perf_counter()
    at_least(1, limit=limit, candidates=candidates)
    if not 0 <= threshold <= 1:
        raise DejavuError(f"the threshold must be from 0 to 1, not {threshold:g}")
    if not description.strip():
        raise DejavuError("nothing to recall: describe the session")
    result = None if model == LOCAL else _with_jev(env, description, keywords, filters, candidates, model)
    if result is None:
        if model not in (LOCAL, DEFAULT_MODEL):
            env.warn(f"{model} was not asked: it needs TYPESAFE_API_KEY, or `omp login typesafe`")
        result = _locally(env, description, keywords, filters, candidates, limit, semantic)
    result["hits"] = [hit for hit in result["hits"] if hit["relevance"] >= threshold][:limit]
    elapsed = round((time.perf_counter() - started) * 1000)
    return {"query": description, "threshold": threshold, **result, "elapsedMs": elapsed}


def _locally(
    env: Environment, description: str, given: Sequence[str], filters: Filters, size: int, limit: int, semantic: bool
) -> Rating:
    terms = terms_of(description, given)
    if not terms:
        raise DejavuError(_NO_KEYWORDS)
    local = LocalRecall(env, description, terms, filters, _closeness(env, description) if semantic else {})

    def question(view: IndexView) -> tuple[int, list[RecallHit]]:
        ranked, weights = local.rank(view, size)
        return len(ranked), [_hit(view, rated, local.terms, weights) for rated in ranked[:limit]]

    (count, hits), refreshed = query_index(env, filters.sources, question, use_index=filters.use_index)
    return {
        "keywords": _listed(terms, given),
        "model": LOCAL,
        "candidates": count,
        "hits": hits,
        "inputTokens": 0,
        "costUsd": 0,
        "skippedStores": refreshed.skipped,
    }


def _closeness(env: Environment, description: str) -> dict[str, Closeness]:
    with meaning_may_fail(env):
        if meaning := meaning_of(env):
            return meaning.closeness(description)
    return {}


def _hit(view: IndexView, rated: Rated, terms: list[Term], weights: list[float]) -> RecallHit:
    block, at, _ = rated.dialogue.message_at(rated.middles[0] + 1)
    day = (block.timestamps[at] or rated.session.last_active)[:10]
    return {
        "relevance": relevance(rated.score),
        **card(view.env, rated.session, day or UNKNOWN_DATE),
        "keywords": [term.word for term, marks in zip(terms, rated.marks, strict=True) if marks],
        "matches": best_quotes(view, rated, weights),
    }


def _listed(terms: list[Term], given: Sequence[str]) -> list[str]:
    """In the order of Jev's keywords: those that were given, then the longest first."""
    literal = set(map(str.strip, given))
    return sorted((term.word for term in terms), key=lambda word: (0, 0) if word in literal else (1, -len(word)))


def _with_jev(
    env: Environment, description: str, given: Sequence[str], filters: Filters, size: int, model: str
) -> Rating | None:
    """None without a key. omp is asked for one only when there is something to rate."""
    key = env.get("TYPESAFE_API_KEY").strip()
    if not key and not may_have_key(env):
        return None
    from dejavu._features.recall import jev

    keywords = keywords_of(description, given)
    if key and not keywords:
        raise DejavuError(_NO_KEYWORDS)
    candidates, refreshed = query_index(
        env,
        filters.sources,
        lambda view: jev.shortlist(view, keywords, filters, size),
        use_index=filters.use_index,
    )
    key = key or (key_from_omp(env) if candidates else "")
    if not key:
        return None
    try:
        ratings = jev.rate(env, key, model, description, candidates) if candidates else jev.Ratings([], model, 0)
    except DejavuError as error:
        raise DejavuError(f"{error}. `dejavu recall --local` needs no service") from error
    rated = zip(ratings.probabilities, candidates, strict=True)
    hits: list[RecallHit] = [{**candidate.hit, "relevance": round(probability, 3)} for probability, candidate in rated]
    hits.sort(key=lambda hit: (hit["relevance"], hit["date"].replace(UNKNOWN_DATE, "")), reverse=True)
    return {
        "keywords": keywords,
        "model": ratings.model,
        "candidates": len(candidates),
        "hits": hits,
        "inputTokens": ratings.input_tokens,
        "costUsd": round(ratings.input_tokens * jev.DOLLARS_PER_TOKEN, 6),
        "skippedStores": refreshed.skipped,
    }
