"""Answering a query: its hits in order, their facets, and what to try when the dialogue has none."""

from __future__ import annotations

from collections.abc import Container, Generator, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from dejavu._features.browser.catalog import Catalog, CatalogEntry
from dejavu._features.browser.excerpts import Excerpt, Sought
from dejavu._features.browser.facets import count_facets
from dejavu._features.browser.filtering import Filtered
from dejavu._features.browser.history import History
from dejavu._features.browser.matches import Matches
from dejavu._features.browser.periods import day_number
from dejavu._features.browser.query import Query, pasted_request
from dejavu._features.browser.ranking import Dialogues
from dejavu._features.browser.results import Results
from dejavu._features.browser.scan import Scan
from dejavu._features.browser.spelling import corrected, learn
from dejavu._features.browser.term_cache import TermCache
from dejavu._features.browser.texts import hold_newest
from dejavu._index.blocks import COMMANDS, DIALOGUE
from dejavu._search.meaning import Meaning
from dejavu._search.relevance import CLOSE_LOOKS
from dejavu._search.spelling import Vocabulary


class Searcher:
    """Keeps what one query teaches for the next. For one thread."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.vocabulary = Vocabulary()
        self.dialogues = Dialogues(history)
        #: Set by whoever has loaded it, which may be another thread.
        self.meaning: Meaning | None = None
        self._term_cache = TermCache(history.catalog)
        self._filtered: Filtered | None = None
        self._held: Catalog | None = None
        #: The empty query's results, to which the user keeps coming back, and what they depend on.
        self.listing: tuple[object, Results] | None = None
        self._excerpts: dict[Sought, dict[CatalogEntry, Excerpt]] = {}
        self._are_masked = True

    def search(self, text: str, newest_first: bool = False) -> Search:
        links = self.history.links
        catalog = links.catalog
        query = Query(text, links.requests_named)
        if self._term_cache.catalog is not catalog:
            self._term_cache = TermCache(catalog)
            self._excerpts = {sought: known for sought, known in self._excerpts.items() if sought.places == (DIALOGUE,)}
        known = self._filtered
        states = self.history.states
        if not known or known.links is not links or known.states is not states or known.filters != query.filters:
            known = self._filtered = Filtered(self.history.env, links, states, query.filters)
        return Search(self, self._term_cache, known, query, newest_first)

    def hold(self, catalog: Catalog) -> Iterator[None]:
        if self._held is not catalog:
            yield from hold_newest(self.history, catalog)
            self._held = catalog

    def prepare(self, catalog: Catalog) -> Iterator[None]:
        """Work for idle moments, which makes later searches quicker and changes no answer."""
        yield from self.hold(catalog)
        yield from learn(self.vocabulary, catalog)

    def excerpts(self, sought: Sought) -> dict[CatalogEntry, Excerpt]:
        if self._are_masked != self.history.env.redactor.is_on:
            self._are_masked = not self._are_masked
            self._excerpts = {}
        self._excerpts = {sought: self._excerpts.get(sought, {})}
        return self._excerpts[sought]

    def add_excerpts(self, results: Results, entries: Sequence[CatalogEntry]) -> None:
        if results.sought.terms and (missing := [entry for entry in entries if entry not in results.excerpts]):
            with self.history.look() as view:
                for entry in missing:
                    results.add_excerpt(view, entry)


class Search:
    """Run `find`, `weigh_meaning` and `look_in_commands` to their ends. `results` gives what is known at any step."""

    def __init__(
        self, searcher: Searcher, term_cache: TermCache, filtered: Filtered, query: Query, newest_first: bool
    ) -> None:
        self._searcher = searcher
        self._term_cache = term_cache
        self._filtered = filtered
        self._history = searcher.history
        self.catalog = filtered.catalog
        self._asked = query
        self._newest_first = newest_first
        self._is_complete = False
        #: Nothing matches exactly, and the words that a correction needs are still being gathered.
        self.waits_for_spellings = False
        self._command_hits: list[CatalogEntry] = []
        self._named = self.catalog.named(query.text.strip()) if len(query.tokens) == 1 else None
        self._matches = self._matches_of(query)

    @property
    def hits(self) -> list[CatalogEntry]:
        return self._matches.hits

    def _matches_of(self, query: Query) -> Matches:
        return Matches(self._history, self._term_cache, self._searcher.dialogues, self._filtered, query)

    def find(self) -> Iterator[None]:
        """A few words are looked for as typed, then as they may have been meant, and only then each by itself."""
        asked = self._asked
        if not asked.is_question:
            yield from self._matches.find_all_words()
        if asked.is_rankable and asked.is_in_speech and not self._named:
            yield from self._find_despite_slips()
        self._is_complete = self.catalog.is_whole and (self.catalog.has_output or not asked.needs_output)

    def _find_despite_slips(self) -> Iterator[None]:
        asked = self._asked
        is_unanswered = not self._matches.has_any
        if is_unanswered and not asked.is_question and self.catalog.is_whole:
            yield from self._correct_spelling()
        if is_unanswered and not self.hits:
            self._matches = self._matches_of(asked)
            yield from self._matches.find_answers(self._spellings if self.catalog.is_whole else None)
        elif 0 < len(self.hits) < CLOSE_LOOKS and len(asked.loose_words) > 1:
            rivals = self._matches.rivals()  # One of the words may be wrong, and these few have it by chance.
            yield from rivals.find_answers()
            if len(rivals.hits) > len(self.hits):
                self._matches = rivals

    def _spellings(self) -> Generator[None, None, Vocabulary]:
        self.waits_for_spellings = True
        yield from self._searcher.prepare(self.catalog)
        self.waits_for_spellings = False
        return self._searcher.vocabulary

    def _correct_spelling(self) -> Iterator[None]:
        if (text := corrected((yield from self._spellings()), self._asked)) != self._asked.text:
            self._matches = self._matches_of(Query(text, self._filtered.links.requests_named))
            yield from self._matches.find_all_words()

    @property
    def can_weigh_meaning(self) -> bool:
        return bool(self._searcher.meaning and self._matches.is_loose)

    def weigh_meaning(self) -> Iterator[None]:
        if self._searcher.meaning and self._matches.is_loose:
            yield from self._matches.choose_answers(self._searcher.meaning.closeness(" ".join(self._asked.terms)))

    def look_in_commands(self) -> Iterator[None]:
        asked = self._asked
        if asked.is_rankable and not asked.values("in") and not asked.is_question:
            is_exact = self._matches.query is asked and not self._matches.is_loose
            exact = set(self.hits if is_exact else ())
            others = [entry for entry in self._filtered.inside if entry not in exact]
            found: list[CatalogEntry] = []
            yield from Scan(self._history, self._term_cache, (COMMANDS,), asked.terms, asked).collect(others, found)
            self._command_hits = found

    @property
    def reads_index(self) -> bool:
        """The oldest sessions are the last to be held."""
        return not (self._matches.scan.uses_held and any(entry.text for entry in self._filtered.inside[-3:]))

    @property
    def has_command_hits(self) -> bool:
        return bool(self._command_hits)

    def finished(self) -> Results:
        for _ in chain(self.find(), self.weigh_meaning(), self.look_in_commands()):
            pass
        return self.results()

    def results(self) -> Results:
        if self._asked.text or not self._is_complete:
            return self._results()
        env = self._history.env
        filtered = self._filtered
        state = (filtered.links, filtered.states, self._newest_first, day_number(env.clock()), env.redactor.is_on)
        if not self._searcher.listing or self._searcher.listing[0] != state:
            self._searcher.listing = (state, self._results())
        return self._searcher.listing[1]

    def _results(self) -> Results:
        matches = self._matches
        query = matches.query
        sought = matches.sought()
        hits = self._ordered()
        links, states = self._filtered.links, self._filtered.states
        rows, forks = _folded(hits, self.catalog.lineages, states.running)
        return Results(
            asked=self._asked,
            query=query,
            rows=rows,
            forks=forks,
            count=len(hits),
            total=self._filtered.total,
            facets=count_facets(links, states, query, hits, matches.near_misses, self._history.env.clock()),
            problems=[*query.problems, *self._filtered.problems, *matches.scan.problems, *self._unknown_addresses()],
            command_matches=len(self._command_hits),
            is_complete=self._is_complete,
            sought=sought,
            excerpts={} if matches.is_loose else self._searcher.excerpts(sought),
            speakers=dict(matches.speakers),
            answers=matches.answers(),
            named=self._named,
            states=states,
            is_weak=matches.is_weak and self._is_complete and not self._searcher.meaning,
        )

    def _unknown_addresses(self) -> list[str]:
        pasted = filter(pasted_request, self._asked.tokens) if "/" in self._asked.text else ()
        return [self._filtered.links.choose_request(token.value)[1] for token in pasted]

    def _ordered(self) -> list[CatalogEntry]:
        """Sorting keeps the newest first among equals."""
        hits = self.hits
        if self._matches.speakers or self._matches.is_loose:
            hits = sorted(hits, key=attrgetter("updated"), reverse=True)
        if not self._newest_first:
            hits = sorted(hits, key=self._matches.merit(), reverse=True)
            hits = hits if self._asked.terms else self._filtered.states.waiting_first(hits)
        if self._named:
            return [self._named[0], *(entry for entry in hits if entry is not self._named[0])]
        return hits[:]


def _folded(
    hits: list[CatalogEntry], lineages: dict[CatalogEntry, str], running: Container[CatalogEntry]
) -> tuple[list[CatalogEntry], dict[CatalogEntry, list[CatalogEntry]]]:
    kin: dict[str, list[CatalogEntry]] = {}
    for entry in filter(lineages.__contains__, hits):
        if entry not in running or lineages[entry] not in kin:  # A status must not be folded out of sight.
            kin.setdefault(lineages[entry], []).append(entry)
    forks = {first: others for first, *others in kin.values() if others}
    folded = {entry for others in forks.values() for entry in others}
    return [entry for entry in hits if entry not in folded] if folded else hits, forks
