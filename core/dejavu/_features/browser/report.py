"""What the screen shows for a query, as JSON."""

from __future__ import annotations

import sys
from contextlib import closing
from typing import cast

from dejavu._base.environment import Environment
from dejavu._base.errors import DamagedIndexError, DejavuError
from dejavu._base.results import omit_empty
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.ending_feed import endings_now
from dejavu._features.browser.facets import FacetValue
from dejavu._features.browser.filtering import states_asked
from dejavu._features.browser.history import History
from dejavu._features.browser.query import Query, pasted_request, written
from dejavu._features.browser.results import BrowserHit, BrowserMatch, BrowserReport, FacetCount, Results
from dejavu._features.browser.search import Searcher
from dejavu._features.browser.states import UNFINISHED
from dejavu._features.browser.tie_feed import TieJob, read_ties
from dejavu._search.meaning import meaning_may_fail, meaning_of
from dejavu._sessions.cards import card
from dejavu._sessions.running import running_sessions
from dejavu._sources.discovery import places


def browse(env: Environment, text: str, limit: int, newest_first: bool = False) -> BrowserReport:
    with closing(History(env)) as history:
        if not history.stores:
            raise DejavuError(f"no agent history found. Looked in: {', '.join(store.path for store in places(env))}")
        history.wants_output = Query(text).needs_output
        try:
            results = _search(history, text, limit, newest_first)
        except DamagedIndexError:  # The next refresh builds it again.
            results = _search(history, text, limit, newest_first)
    facets = {name: list(map(_count, values)) for name, values in results.facets.values.items()}
    report: BrowserReport = {
        "query": text,
        "correctedQuery": "" if results.query is results.asked else results.query.text,
        "count": results.count,
        "total": results.total,
        "hits": [_hit(env, results, entry) for entry in results.rows[:limit]],
        "facets": {**facets, "activity": {"days": results.facets.bar_days, "counts": results.facets.activity}},
        "commandMatches": results.command_matches,
        "problems": results.problems,
        "skippedStores": history.skipped,
    }
    return omit_empty(report, "correctedQuery")


def _count(facet: FacetValue) -> FacetCount:
    count: FacetCount = {"value": facet.label, "count": facet.sessions, "filter": written(facet.key, facet.value)}
    if facet.is_partial:
        count["partial"] = True
    return count


def _search(history: History, text: str, limit: int, newest_first: bool) -> Results:
    history.refresh()
    query = Query(text)
    needs_all = any(token.key in ("branch", "pr") or pasted_request(token) for token in query.tokens)
    history.ties = read_ties(TieJob(history.env.variables, sys.maxsize if needs_all else 0))[0]
    history.processes = running_sessions(history.env)
    history.endings = endings_now(history, reads_all=UNFINISHED in states_asked(query.filters))
    searcher = Searcher(history)
    with meaning_may_fail(history.env):
        searcher.meaning = meaning_of(history.env) if query.loose_words else None
    results = searcher.search(text, newest_first).finished()
    searcher.add_excerpts(results, results.rows[:limit])
    return results


def _hit(env: Environment, results: Results, entry: CatalogEntry) -> BrowserHit:
    forks = [card(env, fork.session) for fork in results.forks.get(entry, ())]
    hit = cast("BrowserHit", card(env, entry.session))
    hit |= {"matchCount": 0, "matches": [], "missingWords": [], "forks": forks}
    if (excerpt := results.excerpts.get(entry)) and excerpt.matches:
        match: BrowserMatch = {"role": excerpt.role, "text": excerpt.text, "abandoned": excerpt.abandoned}
        match["subagentId"] = excerpt.subagent.full_id if excerpt.subagent else ""
        hit["matchCount"] = excerpt.matches
        hit["matches"] = [omit_empty(match, "abandoned", "subagentId")]
        hit["missingWords"] = list(excerpt.missing)
    if why := results.states.unfinished.get(entry):
        hit["unfinished"] = why
    return omit_empty(hit, "matchCount", "matches", "missingWords", "forks")
