"""Answering a query: its hits in order, their facets, and what to try when the dialogue has none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

from dejavu._features.browser.catalog import Catalog, CatalogEntry
from dejavu._features.browser.excerpts import Excerpt, Sought, excerpt_of
from dejavu._features.browser.facets import Facets, count_facets
from dejavu._features.browser.filtering import Filtered
from dejavu._features.browser.history import History
from dejavu._features.browser.periods import day_number
from dejavu._features.browser.query import Query
from dejavu._features.browser.scan import Scan
from dejavu._features.browser.spelling import Vocabulary
from dejavu._features.browser.term_cache import TermCache
from dejavu._features.browser.texts import hold_newest
from dejavu._index.blocks import COMMANDS, DIALOGUE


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
    #: Filled by `Searcher.add_excerpts`.
    excerpts: dict[CatalogEntry, Excerpt]


class Searcher:
    """Keeps what one query teaches for the next. For one thread."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.vocabulary = Vocabulary()
        self._sightings = TermCache(history.catalog)
        self._filtered: Filtered | None = None
        self._held: Catalog | None = None
        #: The empty query's results, to which the user keeps coming back, and what they depend on.
        self.listing: tuple[object, Results] | None = None
        self._excerpts: dict[Sought, dict[CatalogEntry, Excerpt]] = {}

    def search(self, text: str, newest_first: bool = False) -> Search:
        query, catalog = Query(text), self.history.catalog
        if self._sightings.catalog is not catalog:
            self._sightings = TermCache(catalog)
            self._excerpts = {sought: known for sought, known in self._excerpts.items() if sought.places == (DIALOGUE,)}
        known = self._filtered
        if not known or known.catalog is not catalog or known.filters != query.filters:
            known = self._filtered = Filtered(self.history.env, catalog, query.filters)
        return Search(self, self._sightings, known, query, newest_first)

    def hold(self, catalog: Catalog) -> Iterator[None]:
        if self._held is not catalog:
            yield from hold_newest(self.history, catalog)
            self._held = catalog

    def prepare(self, catalog: Catalog) -> Iterator[None]:
        """Work for idle moments, which makes later searches quicker and changes no answer."""
        yield from self.hold(catalog)
        yield from self.vocabulary.learn(catalog)

    def excerpts(self, sought: Sought) -> dict[CatalogEntry, Excerpt]:
        self._excerpts = {sought: self._excerpts.get(sought, {})}
        return self._excerpts[sought]

    def add_excerpts(self, results: Results, entries: Sequence[CatalogEntry]) -> None:
        if results.sought.terms and (missing := [entry for entry in entries if entry not in results.excerpts]):
            with self.history.look() as view:
                for entry in missing:
                    results.excerpts[entry] = excerpt_of(view, entry, results.sought)


class Search:
    """Run `find`, then `look_in_commands`, to their ends. `results` gives what is known at any step."""

    def __init__(
        self, searcher: Searcher, sightings: TermCache, filtered: Filtered, query: Query, newest_first: bool
    ) -> None:
        self._searcher, self._sightings, self._filtered = searcher, sightings, filtered
        self._history, self.catalog = searcher.history, filtered.catalog
        self._asked, self._newest_first = query, newest_first
        self._is_complete = False
        #: Nothing matches exactly, and the words that a correction needs are still being gathered.
        self.waits_for_spellings = False
        self._command_hits: list[CatalogEntry] = []
        self._begin(query)

    def _begin(self, query: Query) -> None:
        self._query, self._scan = query, Scan(self._history, self._sightings, query)
        self.hits: list[CatalogEntry] = []
        self._near_misses: dict[str, list[CatalogEntry]] = {facet: [] for facet in self._filtered.outside}

    def _collect(self) -> Iterator[None]:
        yield from self._scan.collect(self._filtered.inside, self.hits)
        for facet, entries in self._filtered.outside.items():
            yield from self._scan.collect(entries, self._near_misses[facet], scored=False)

    def find(self) -> Iterator[None]:
        yield from self._collect()
        if not self.hits and self._scan.ranks and self.catalog.is_whole and not any(self._near_misses.values()):
            self.waits_for_spellings = True
            yield from self._searcher.prepare(self.catalog)
            self.waits_for_spellings = False
            if (corrected := self._searcher.vocabulary.corrected(self._asked)) != self._asked.text:
                self._begin(Query(corrected))
                yield from self._collect()
                if not self.hits:
                    self._begin(self._asked)
        self._is_complete = self.catalog.is_whole and (self.catalog.has_output or not self._asked.needs_output)

    def look_in_commands(self) -> Iterator[None]:
        if self._asked.is_rankable and not self._asked.values("in"):
            exact = set(self.hits if self._query is self._asked else ())
            others = [entry for entry in self._filtered.inside if entry not in exact]
            found: list[CatalogEntry] = []
            yield from Scan(self._history, self._sightings, self._asked, (COMMANDS,)).collect(others, found)
            self._command_hits = found

    @property
    def reads_index(self) -> bool:
        """The oldest sessions are the last to be held."""
        return not (self._scan.uses_held and any(entry.text for entry in self._filtered.inside[-3:]))

    @property
    def has_command_hits(self) -> bool:
        return bool(self._command_hits)

    def finished(self) -> Results:
        for _ in chain(self.find(), self.look_in_commands()):
            pass
        return self.results()

    def results(self) -> Results:
        if self._asked.text or not self._is_complete:
            return self._results()
        state = (self.catalog, self._newest_first, day_number(self._history.env.clock()))
        if not self._searcher.listing or self._searcher.listing[0] != state:
            self._searcher.listing = (state, self._results())
        return self._searcher.listing[1]

    def _results(self) -> Results:
        query, sought = self._query, Sought.by(self._query)
        rows, forks = _folded(self._ordered(), self.catalog.lineages)
        return Results(
            asked=self._asked,
            query=query,
            rows=rows,
            forks=forks,
            count=len(self.hits),
            total=self._filtered.total,
            facets=count_facets(self.catalog, query, self.hits, self._near_misses, self._history.env.clock()),
            problems=[*query.problems, *self._filtered.problems, *self._scan.problems],
            command_matches=len(self._command_hits),
            is_complete=self._is_complete,
            sought=sought,
            excerpts=self._searcher.excerpts(sought),
        )

    def _ordered(self) -> list[CatalogEntry]:
        """Hits come newest first, and sorting keeps that order among equals."""
        if self._newest_first:
            return self.hits[:]
        merit = self._scan.scores.__getitem__ if self._scan.ranks else attrgetter("marks.pinned")
        return sorted(self.hits, key=merit, reverse=True)


def _folded(
    hits: list[CatalogEntry], lineages: dict[CatalogEntry, str]
) -> tuple[list[CatalogEntry], dict[CatalogEntry, list[CatalogEntry]]]:
    kin: dict[str, list[CatalogEntry]] = {}
    for entry in filter(lineages.__contains__, hits):
        kin.setdefault(lineages[entry], []).append(entry)
    forks = {first: others for first, *others in kin.values() if others}
    folded = {entry for others in forks.values() for entry in others}
    return [entry for entry in hits if entry not in folded] if folded else hits, forks
