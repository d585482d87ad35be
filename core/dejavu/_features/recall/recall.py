"""`recall`: the sessions that best fit a description, rated on this machine or by Jev."""

from __future__ import annotations

import time
from collections.abc import Sequence

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, at_least
from dejavu._base.model import Json
from dejavu._base.results import SkippedStore
from dejavu._features.recall.local import Rated
from dejavu._features.recall.terms import Term
from dejavu._index.query import query_index
from dejavu._search.filters import Filters
from dejavu._search.words import keywords as keywords_of
from dejavu._sessions.cards import UNKNOWN_DATE, card

LOCAL, DEFAULT_MODEL = "local", "jev-latest"
DEFAULT_LIMIT, DEFAULT_CANDIDATES, DEFAULT_THRESHOLD = 5, 30, 0.2
#: The most that the calling session scores, as a share of the best other one.
_CALLER_SHARE = 0.5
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
) -> Json:
    """The model `LOCAL`, or any other without a key, sends nothing. `semantic` lets the local model re-rank."""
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
        terms, ranked, skipped = rank_locally(env, description, filters, keywords, candidates, semantic)
        result = {
            "keywords": _listed(terms, keywords),
            "model": LOCAL,
            "candidates": len(ranked),
            "hits": [local_hit(env, rated, terms) for rated in ranked[:limit]],
            "inputTokens": 0,
            "costUsd": 0,
            "skippedStores": skipped,
        }
    result["hits"] = [hit for hit in result["hits"] if hit["relevance"] >= threshold][:limit]
    elapsed = round((time.perf_counter() - started) * 1000)
    return {"query": description, "threshold": threshold, **result, "elapsedMs": elapsed}


def rank_locally(
    env: Environment,
    description: str,
    filters: Filters,
    keywords: Sequence[str] = (),
    candidates: int = DEFAULT_CANDIDATES,
    semantic: bool = True,
) -> tuple[list[Term], list[Rated], list[SkippedStore]]:
    """The terms, the sessions best first, and the stores that were skipped."""
    from dejavu._features.recall.local import Ranker, without_copies
    from dejavu._features.recall.meaning import rerank
    from dejavu._features.recall.terms import terms_of

    terms = terms_of(description, keywords)
    if not terms:
        raise DejavuError(_NO_KEYWORDS)
    ranker = Ranker(env, description, terms, filters)
    rated, refreshed = query_index(
        env,
        filters.sources,
        lambda view: ranker.rank(view, candidates),
        use_index=filters.use_index,
    )
    ranked = without_copies(_best_first(rated))
    if semantic:
        rerank(env, description, ranked)
    return terms, _best_first(ranked), refreshed.skipped


def _best_first(rated: list[Rated]) -> list[Rated]:
    best_other = max((it.score for it in rated if not it.is_calling), default=0)
    for it in rated:
        if it.is_calling and best_other:
            it.score = min(it.score, best_other * _CALLER_SHARE)
    return sorted(rated, key=lambda it: (it.score, it.session.updated, it.session.locator), reverse=True)


def local_hit(env: Environment, rated: Rated, terms: list[Term]) -> Json:
    from dejavu._features.recall.local import relevance

    dialogue = rated.dialogue
    day = (dialogue.timestamp(rated.offset) or rated.session.last_active)[:10]
    return {
        "relevance": relevance(rated.score),
        **card(env, rated.session, day or UNKNOWN_DATE),
        "keywords": [term.word for term, (offsets, _) in zip(terms, dialogue.found, strict=True) if offsets],
        "matches": dialogue.excerpts(rated.weights),
    }


def _listed(terms: list[Term], given: Sequence[str]) -> list[str]:
    """In the order of Jev's keywords: those that were given, then the longest first."""
    literal = set(map(str.strip, given))
    return sorted((term.word for term in terms), key=lambda word: (0, 0) if word in literal else (1, -len(word)))


def _with_jev(
    env: Environment, description: str, given: Sequence[str], filters: Filters, size: int, model: str
) -> Json | None:
    """None without a key. omp is asked for one only when there is something to rate."""
    from dejavu._features.recall.omp_key import key_from_omp, may_have_key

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
    hits = [{"relevance": round(probability, 3), **candidate.hit} for probability, candidate in rated]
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
