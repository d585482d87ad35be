"""The sessions that one query matches: those with all its words, or those that answer it best."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from operator import attrgetter

from dejavu._features.browser.catalog import CatalogEntry
from dejavu._features.browser.excerpts import Sought
from dejavu._features.browser.filtering import Filtered
from dejavu._features.browser.history import History
from dejavu._features.browser.query import Query
from dejavu._features.browser.ranking import Dialogues, HitRanking
from dejavu._features.browser.scan import Scan
from dejavu._features.browser.term_cache import TermCache
from dejavu._search.hints import Hints
from dejavu._search.meaning import Closeness
from dejavu._search.questions import terms_of
from dejavu._search.relevance import Rated
from dejavu._search.spelling import Vocabulary, mended
from dejavu._search.terms import Term

#: An answer that scores less than this share of the best is chance.
_LEAST_SHARE = 0.35
#: Beside sessions that have every word, one that lacks some must score this share of the best.
_RIVAL_SHARE = 0.75
#: A best answer below this score is about as likely wrong as right.
_WEAK_SCORE = 0.5


class Matches:
    def __init__(
        self, history: History, cache: TermCache, dialogues: Dialogues, filtered: Filtered, query: Query
    ) -> None:
        self._history = history
        self._cache = cache
        self._dialogues = dialogues
        self._filtered = filtered
        self._parents = filtered.catalog.parents
        self.query = query
        self.scan = Scan(history, cache, query.places, query.terms, query)
        #: Whether a hit may lack some of the words.
        self.is_loose = False
        self.hits: list[CatalogEntry] = []
        #: For each facet, the sessions that only its filter keeps from being hits.
        self.near_misses: dict[str, list[CatalogEntry]] = {facet: [] for facet in filtered.outside}
        #: For each hit that only one of its subagents matches, that subagent.
        self.speakers: dict[CatalogEntry, CatalogEntry] = {}
        self._ranking: HitRanking | None = None
        self._exact: Matches | None = None
        #: For a question: the sessions and subagents that pass its quotes, exclusions and filters.
        self._allowed: list[CatalogEntry] = []
        self._allowed_outside: dict[str, list[CatalogEntry]] = {}

    @property
    def has_any(self) -> bool:
        return bool(self.hits) or any(self.near_misses.values())

    def find_all_words(self) -> Iterator[None]:
        query = self.query
        is_ranked = query.is_rankable and query.is_in_speech
        terms = list(map(Term, self.sought().terms)) if is_ranked else []
        counted = {needle for term in terms for needle in term.needles}
        yield from self.scan.collect(self._filtered.inside, self.hits, counted)
        for facet, entries in self._filtered.outside.items():
            yield from self.scan.collect(entries, self.near_misses[facet])
        if not is_ranked:
            return
        yield from self.scan.collect(self._filtered.orphans, self.hits, counted)
        own_hits = self.hits[:]
        yield from self._find_subagents()
        if len(self.hits) > 1:
            ranking = HitRanking(self._cache, self._dialogues, query.places, terms)
            yield from ranking.count(own_hits, list(self.speakers.values()))
            yield from ranking.read_closely([*own_hits, *self.speakers.values()], None, {})
            self._ranking = ranking

    def _find_subagents(self) -> Iterator[None]:
        query = self.query
        unmatched = set(self._filtered.inside).difference(self.hits) if self._parents else set()
        subagents: list[CatalogEntry] = []
        candidates = [subagent for subagent, parent in self._parents.items() if parent in unmatched]
        yield from Scan(self._history, self._cache, query.places, query.terms).collect(candidates, subagents)
        speakers = {self._parents[subagent]: subagent for subagent in reversed(subagents)}
        parents: list[CatalogEntry] = []
        yield from Scan(self._history, self._cache, query.places, [], query).collect(list(speakers), parents)
        self.speakers = {parent: speakers[parent] for parent in parents}
        self.hits += parents

    def find_answers(self, spellings: Callable[[], Generator[None, None, Vocabulary]] | None = None) -> Iterator[None]:
        """`spellings` is run only if a word occurs nowhere."""
        query = self.query
        terms = terms_of(" ".join(query.loose_words), query.phrases)
        if not (query.loose_words and terms):
            return
        self.scan = Scan(self._history, self._cache, query.places, query.phrases, query)
        yield from self.scan.collect([*self._filtered.inside, *self._filtered.orphans], self._allowed)
        for facet, entries in self._filtered.outside.items():
            yield from self.scan.collect(entries, self._allowed_outside.setdefault(facet, []))
        allowed = set(self._allowed)
        subagents = [subagent for subagent, parent in self._parents.items() if parent in allowed]
        self._allowed += subagents
        subagents += self._filtered.orphans
        ranking = HitRanking(self._cache, self._dialogues, query.places, terms)
        yield from ranking.count(self._filtered.of_kind, subagents)
        if spellings and ranking.slips:
            ranking.terms = mended(terms, ranking.slips, (yield from spellings()))
            yield from ranking.count(self._filtered.of_kind, subagents)
        self._ranking = ranking
        yield from self.choose_answers({})
        self.is_loose = True

    def choose_answers(self, closeness: dict[str, Closeness]) -> Iterator[None]:
        ranking = self._ranking
        assert ranking
        hints = Hints(" ".join(self.query.loose_words), self._history.env.clock())
        yield from ranking.read_closely(self._allowed, hints, closeness)
        best_first = sorted(ranking.rated, key=ranking.merits().__getitem__, reverse=True)
        share = _RIVAL_SHARE if self._exact else _LEAST_SHARE
        least = share * max((rated.score for rated in ranking.rated.values()), default=0)
        inside = {*self._filtered.inside, *self._filtered.orphans}
        speakers: dict[CatalogEntry, CatalogEntry] = {}
        for entry in best_first:
            if ranking.rated[entry].score >= least and ranking.rated[entry].score > 0:
                speakers.setdefault(entry if entry in inside else self._parents[entry], entry)
        if exact := self._exact:
            speakers = {hit: exact.speakers.get(hit, hit) for hit in exact.hits} | speakers
        self.hits = list(speakers)
        self.speakers = {hit: speaker for hit, speaker in speakers.items() if speaker is not hit}
        floor = min(
            (ranking.estimates[speaker] for speaker in speakers.values() if speaker in ranking.estimates), default=0
        )
        for facet, entries in self._allowed_outside.items():
            self.near_misses[facet] = [entry for entry in entries if ranking.estimates.get(entry, -1) >= floor]

    def rivals(self) -> Matches:
        """For `find_answers` to fill: these hits, and the sessions that rank about as high without every word."""
        rivals = Matches(self._history, self._cache, self._dialogues, self._filtered, self.query)
        rivals._exact = self
        return rivals

    @property
    def is_weak(self) -> bool:
        if not (self.is_loose and self._ranking and self.query.is_question):
            return False
        return all(rated.score < _WEAK_SCORE for rated in self._ranking.rated.values())

    def merit(self) -> Callable[[CatalogEntry], float]:
        ranking = self._ranking
        if not ranking:
            return attrgetter("marks.pinned")
        merits = ranking.merits()
        merits.update({parent: merits[speaker] for parent, speaker in self.speakers.items()})
        return merits.__getitem__

    def sought(self) -> Sought:
        if not (self.is_loose and self._ranking):
            return Sought.by(self.query)
        words = (word for term in self._ranking.telling_terms() for word in term.highlights())
        return Sought(tuple(dict.fromkeys(words)) or tuple(self.query.terms), self.query.places)

    def answers(self) -> dict[CatalogEntry, tuple[Rated, tuple[str, ...]]]:
        if not (self.is_loose and self._ranking):
            return {}
        telling = self._ranking.telling_terms()
        answers = {}
        for hit in self.hits:
            if not (rated := self._ranking.rated.get(self.speakers.get(hit, hit))):
                continue
            pairs = zip(self._ranking.terms, rated.marks, strict=True)
            absent = [term for term, marks in pairs if not marks and not term.count(rated.dialogue.title)]
            answers[hit] = rated, tuple(term.word for term in absent if term in telling and term.highlights())
        return answers
