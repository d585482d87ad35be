"""What a query found: for the screen, and as `ui --json` prints it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NotRequired, TypedDict

from dejavu._base.results import SkippedStore
from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.excerpts import Excerpt, Sought, best_passage, excerpt_of
from dejavu._features.browser.facets import Facets
from dejavu._features.browser.query import Query
from dejavu._features.browser.states import States
from dejavu._index.view import IndexView
from dejavu._search.relevance import Rated
from dejavu._sessions.results import Card

if TYPE_CHECKING:
    from dejavu._features.handoff.results import Unfinished


@dataclass(frozen=True, slots=True)
class Results:
    #: What was typed, and what was searched for. They differ after a correction of the spelling.
    asked: Query
    query: Query
    #: In order, one for each lineage; its other hits are in `forks`.
    rows: list[CatalogEntry]
    forks: dict[CatalogEntry, list[CatalogEntry]]
    #: How many sessions match, and how many there are.
    count: int
    total: int
    facets: Facets
    problems: list[str]
    #: Sessions that match in their commands but not in their dialogue.
    command_matches: int
    #: Whether no more hits will come.
    is_complete: bool
    sought: Sought
    #: Filled by `add_excerpt`.
    excerpts: dict[CatalogEntry, Excerpt]
    #: For each hit that only one of its subagents matches, that subagent.
    speakers: dict[CatalogEntry, CatalogEntry]
    #: Where not every word had to match: each hit's rating, and the words that it lacks.
    answers: dict[CatalogEntry, tuple[Rated, tuple[str, ...]]]
    #: The session that the query is the id or address of, and the event that it names.
    named: tuple[CatalogEntry, int | None] | None
    states: States
    #: A question whose best answer is a poor one, and that was not ranked by meaning.
    is_weak: bool = False

    def add_excerpt(self, view: IndexView, entry: CatalogEntry) -> None:
        speaker = self.speakers.get(entry)
        if entry in self.answers:
            excerpt = best_passage(view, *self.answers[entry])
        else:
            excerpt = excerpt_of(view, speaker or entry, self.sought)
        self.excerpts[entry] = excerpt._replace(subagent=speaker.session) if speaker else excerpt


class BrowserMatch(TypedDict):
    role: str
    text: str
    abandoned: NotRequired[bool]
    subagentId: NotRequired[str]


class BrowserHit(Card, total=False):
    matchCount: int
    matches: list[BrowserMatch]
    missingWords: list[str]
    forks: list[Card]
    unfinished: Unfinished


class FacetCount(TypedDict):
    value: str
    count: int
    filter: str
    partial: NotRequired[bool]


class ActivityBars(TypedDict):
    days: int
    counts: list[int]


class BrowserReport(TypedDict):
    query: str
    correctedQuery: NotRequired[str]
    count: int
    total: int
    hits: list[BrowserHit]
    facets: dict[str, list[FacetCount] | ActivityBars]
    commandMatches: int
    problems: list[str]
    skippedStores: list[SkippedStore]
