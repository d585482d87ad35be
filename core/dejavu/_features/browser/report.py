"""What the screen shows for a query, as JSON."""

from __future__ import annotations

from contextlib import closing

from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError, DejavuError
from dejavu._base.model import Json
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.history import History
from dejavu._features.browser.query import Query, written
from dejavu._features.browser.results import Results
from dejavu._features.browser.search import Searcher
from dejavu._search.meaning import meaning_of
from dejavu._sessions.cards import card, present
from dejavu._sources.discovery import places


def browse(env: Environment, text: str, limit: int, newest_first: bool = False) -> Json:
    with closing(History(env)) as history:
        if not history.stores:
            raise DejavuError(f"no agent history found. Looked in: {', '.join(store.path for store in places(env))}")
        history.wants_output = Query(text).needs_output
        try:
            results = _search(history, text, limit, newest_first)
        except DamagedIndexError:  # The next refresh builds it again.
            results = _search(history, text, limit, newest_first)
    facets = {
        name: [
            {"value": facet.label, "count": facet.sessions, "filter": written(facet.key, facet.value)}
            for facet in values
        ]
        for name, values in results.facets.values.items()
    }
    return {
        "query": text,
        **present(correctedQuery=results.query is not results.asked and results.query.text),
        "count": results.count,
        "total": results.total,
        "hits": [_hit(env, results, entry) for entry in results.rows[:limit]],
        "facets": {**facets, "activity": {"days": results.facets.bar_days, "counts": results.facets.activity}},
        "commandMatches": results.command_matches,
        "problems": results.problems,
        "skippedStores": history.skipped,
    }


def _search(history: History, text: str, limit: int, newest_first: bool) -> Results:
    history.refresh()
    searcher = Searcher(history)
    try:
        searcher.meaning = meaning_of(history.env) if Query(text).loose_words else None
    except DejavuError as error:
        history.env.warn(f"not ranked by meaning: {error}")
    results = searcher.search(text, newest_first).finished()
    searcher.add_excerpts(results, results.rows[:limit])
    return results


def _hit(env: Environment, results: Results, entry: CatalogEntry) -> Json:
    def card_of(it: CatalogEntry) -> Json:
        return dict(card(env, it.session))

    hit = card_of(entry)
    if (excerpt := results.excerpts.get(entry)) and excerpt.matches:
        match = {"role": excerpt.role, "text": excerpt.text, **present(abandoned=excerpt.abandoned)}
        match |= present(subagentId=excerpt.subagent and excerpt.subagent.full_id)
        hit |= {"matchCount": excerpt.matches, "matches": [match], **present(missingWords=list(excerpt.missing))}
    return hit | present(forks=list(map(card_of, results.forks.get(entry, ()))))
