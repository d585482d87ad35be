"""How the hits divide by source, project, branch, date and so on. A facet's counts ignore its own filter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from operator import attrgetter, itemgetter
from typing import NamedTuple, TypeVar

from dejavu._base.model import is_topic_branch
from dejavu._base.text.matching import fold
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.filtering import BRANCH, DATE, HOME, PR, PROJECT, SOURCE, STATE
from dejavu._features.browser.links import Links
from dejavu._features.browser.periods import day_number
from dejavu._features.browser.query import Query
from dejavu._features.browser.states import LIVE_STATES, UNFINISHED, States

Name = TypeVar("Name")

#: The label, the value of `since:`, and how many days before today that is.
PERIODS = (("today", "today", 0), ("past week", "1w", 7), ("past month", "1m", 30), ("past year", "1y", 365))
#: Of the months that have any hits, the latest are listed too, and the busiest of the others.
_LATEST_MONTHS = 6
_BUSIEST_MONTHS = 3
#: So many of the latest are listed, and as many of the busiest.
_BRANCHES = 3
_REQUESTS = 2
ACTIVITY_BARS = 20
#: The bars cover the history, or its last year.
_MAX_BAR_DAYS = 19


class FacetValue(NamedTuple):
    label: str
    sessions: int
    #: The filter that chooses it.
    key: str
    value: str
    is_chosen: bool
    #: There may be more, among sessions that have not been read.
    is_partial: bool = False

    @property
    def is_month(self) -> bool:
        return self.key == "on" and self.value[:1].isdecimal()


class Facets(NamedTuple):
    #: By facet, in the order shown.
    values: dict[str, list[FacetValue]]
    #: Sessions last active in each run of `bar_days` days, oldest first, ending today.
    activity: list[int]
    bar_days: int

    def without_empty(self) -> Facets:
        """A value that was chosen stays, so that it can be taken back."""
        kept = {name: [it for it in values if it.sessions or it.is_chosen] for name, values in self.values.items()}
        return self._replace(values={name: values for name, values in kept.items() if values})


@cache
def _month_of(day: int) -> date:
    return date.fromordinal(day).replace(day=1)


def count_facets(
    links: Links,
    states: States,
    query: Query,
    hits: list[CatalogEntry],
    near_misses: Mapping[str, list[CatalogEntry]],
    now: float,
) -> Facets:
    catalog = links.catalog

    def tally(facet: str, field: str) -> Counter[object]:
        return Counter(map(attrgetter(field), hits + near_misses.get(facet, [])))

    def listed(key: str, counts: Iterable[tuple[str, str, int]]) -> list[FacetValue]:
        chosen = set(map(fold, query.values(key)))
        return [FacetValue(label, n, key, value, bool(chosen) and fold(value) in chosen) for label, value, n in counts]

    def commonest(facet: str) -> list[FacetValue]:
        by_name = sorted((str(name), str(name), count) for name, count in tally(facet, facet).items())
        return listed(facet, sorted(by_name, key=itemgetter(2), reverse=True))

    today = day_number(now)
    ages = {today - day: count for day, count in tally(DATE, "day").items() if isinstance(day, int) and day}
    periods = ((label, value, sum(n for age, n in ages.items() if age <= days)) for label, value, days in PERIODS)

    oldest = today - next((entry.day for entry in reversed(catalog.entries) if entry.day), today)
    bar_days = min(_MAX_BAR_DAYS, max(0, oldest) // ACTIVITY_BARS + 1)
    activity = [0] * ACTIVITY_BARS
    for age, count in ages.items():
        if age < bar_days * ACTIVITY_BARS:
            activity[-1 - max(0, age) // bar_days] += count
    months: Counter[date] = Counter()
    for age, count in ages.items():
        months[_month_of(today - age)] += count
    dates = listed("since", periods)
    dates[1:1] = listed("on", [("yesterday", "yesterday", ages.get(1, 0))])
    latest = sorted(months, reverse=True)
    busiest = sorted(latest[_LATEST_MONTHS:], key=months.__getitem__, reverse=True)[:_BUSIEST_MONTHS]
    shown = latest[:_LATEST_MONTHS] + sorted(busiest, reverse=True)
    dates += listed("on", ((f"{month:%b %Y}", f"{month:%Y-%m}", months[month]) for month in shown))
    homes = {HOME: commonest(HOME)} if catalog.has_extra_homes else {}
    work = {}
    # They say little of words that are sought in every project, and counting them would slow each key.
    if not query.terms or any(chosen.key in (PROJECT, BRANCH, PR) for chosen in query.filters):
        work[BRANCH] = _branches(links, query, hits + near_misses.get(BRANCH, []))
        work[PR] = _requests(links, query, hits + near_misses.get(PR, []))
    values = {SOURCE: commonest(SOURCE), **homes, PROJECT: commonest(PROJECT), **work, DATE: dates}
    if live := _states(states, query, hits + near_misses.get(STATE, [])):
        values = {STATE: live, **values}
    return Facets(values, activity, bar_days)


def _states(states: States, query: Query, entries: list[CatalogEntry]) -> list[FacetValue]:
    chosen = {value.lower() for value in query.values("is")}
    among = set(entries) if states.running or states.unfinished else set()
    return [
        FacetValue(state, count, "is", state, state in chosen, state == UNFINISHED and not states.endings.is_whole)
        for state in LIVE_STATES
        if (count := len(among.intersection(states.having(state)))) or state in chosen
    ]


def _branches(links: Links, query: Query, entries: list[CatalogEntry]) -> list[FacetValue]:
    named = map(links.branches_named, query.values(BRANCH))
    chosen = [name for names in named if len(names) == 1 for name in names]
    topics = {name: own for name, own in links.branches.items() if is_topic_branch(name) or name in chosen}
    return [
        FacetValue(name, count, BRANCH, name, name in chosen)
        for name, count in _few(topics, entries, chosen, _BRANCHES)
        if links.may_show(name, topics[name])
    ]


def _requests(links: Links, query: Query, entries: list[CatalogEntry]) -> list[FacetValue]:
    named = [it for typed in query.values(PR) for it in links.choose_request(typed)[0]]
    spellings = links.spellings
    return [
        FacetValue(links.label(it, str(it.number)), count, PR, spellings[it], named == [it])
        for it, count in _few(links.requests, entries, named, _REQUESTS)
        if links.may_show(spellings[it], links.requests[it])
    ]


def _few(
    known: Mapping[Name, list[CatalogEntry]], entries: list[CatalogEntry], chosen: list[Name], each: int
) -> list[tuple[Name, int]]:
    """Those that were chosen, the latest, and the busiest of the others, with how many of the entries they have."""
    among = set(entries)
    counts = {name: count for name, own in known.items() if (count := len(among.intersection(own))) or name in chosen}
    latest = list(counts)
    kept = {*chosen, *latest[:each], *sorted(latest[each:], key=counts.__getitem__, reverse=True)[:each]}
    return [(name, count) for name, count in counts.items() if name in kept]
