"""Putting the browser's hits in order with the one ranker, from the text that it holds in memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from operator import attrgetter
from typing import TYPE_CHECKING

from dejavu._features.browser.query import PROMPTS
from dejavu._features.browser.scan import Scan
from dejavu._index.blocks import DEEDS
from dejavu._search.dialogue import Dialogue
from dejavu._search.meaning import Closeness, blend
from dejavu._search.relevance import CLOSE_LOOKS, Ranker, Rated
from dejavu._search.shortlist import shortlist
from dejavu._search.spelling import slips_among

if TYPE_CHECKING:
    from dejavu._features.browser.catalog import CatalogEntry
    from dejavu._features.browser.history import History
    from dejavu._features.browser.term_cache import TermCache
    from dejavu._search.hints import Hints
    from dejavu._search.terms import Term

_PINNED_BONUS = 0.15
#: A word that more of the sessions hold than this is not highlighted.
_COMMON_SHARE = 0.6
#: From one key press to the next, mostly the same sessions are read closely.
_REMEMBERED_BYTES = 16 << 20
#: So many are read before the search looks for a newer query.
_READ_AT_ONCE = 10


class Dialogues:
    """The sessions that were read closely of late."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._known: dict[tuple[CatalogEntry, bool], Dialogue] = {}
        self._size = 0

    def of(self, entries: Sequence[CatalogEntry], only_prompts: bool) -> list[Dialogue]:
        """Those that are new are read in one look, since opening a view costs about as much as reading a session."""
        found = {entry: self._known.pop((entry, only_prompts), None) for entry in entries}
        self._size -= sum(len(dialogue.words) for dialogue in found.values() if dialogue)
        with nullcontext() if all(found.values()) else self.history.look() as view:
            dialogues = []
            for entry, dialogue in found.items():
                if not dialogue:
                    assert view
                    dialogue = Dialogue(view, entry.session, entry.marks.name, only_prompts=only_prompts)
                self._size += len(dialogue.words)
                self._known[entry, only_prompts] = dialogue
                dialogues.append(dialogue)
        while self._size > _REMEMBERED_BYTES:
            self._size -= len(self._known.pop(next(iter(self._known))).words)
        return dialogues


class HitRanking:
    """Run `count`, then `read_closely`, to their ends."""

    def __init__(self, cache: TermCache, dialogues: Dialogues, places: tuple[str, ...], terms: list[Term]) -> None:
        self._cache = cache
        self._dialogues = dialogues
        self._places = places
        self.terms = terms
        self._ranker = Ranker([], [], {})
        #: A rough score for each session or subagent that holds any term.
        self.estimates: dict[CatalogEntry, float] = {}
        self.rated: dict[CatalogEntry, Rated] = {}
        #: The terms that may be misspelled.
        self.slips: list[Term] = []

    def count(self, entries: Sequence[CatalogEntry], subagents: Sequence[CatalogEntry]) -> Iterator[None]:
        """A term's rarity is judged among the entries."""
        both = [*entries, *subagents]
        needles = [needle for term in self.terms for needle in term.needles]
        counted = [self._places] if PROMPTS in self._places else [self._places, (DEEDS,)]
        for places in counted:
            yield from Scan(self._dialogues.history, self._cache, places, []).count(both, needles)
        counts = [
            _summed([self._cache.counts(places, needle) for places in counted for needle in term.needles])
            for term in self.terms
        ]
        self._ranker = Ranker(self.terms, counts, _sizes(entries), _sizes(subagents))
        self.slips = slips_among(self._ranker.unheard)
        scores = self._ranker.estimates()
        self.estimates = {entry: scores[entry.row] for entry in both if entry.row in scores}

    def read_closely(
        self, candidates: Sequence[CatalogEntry], hints: Hints | None, closeness: dict[str, Closeness]
    ) -> Iterator[None]:
        """Rate the likeliest of them."""
        if not candidates:  # There may be no index yet.
            return
        likely = [entry for entry in candidates if entry in self.estimates]
        estimates = {entry.row: self.estimates[entry] for entry in likely}
        by_row = dict(zip(map(attrgetter("row"), candidates), candidates, strict=True))
        locators = {entry.session.locator for entry in candidates} if closeness else set()
        with self._dialogues.history.look() as view:
            nearest = filter(locators.__contains__, closeness)
            sessions = shortlist(view, self._ranker, estimates, hints=hints, nearest=nearest)
        chosen = [by_row[session.row] for session in sessions if session.row in by_row]
        chosen += [entry for entry in likely if entry.marks.pinned][:CLOSE_LOOKS]
        rated = {}
        chosen = list(dict.fromkeys(chosen))
        for start in range(0, len(chosen), _READ_AT_ONCE):
            run = chosen[start : start + _READ_AT_ONCE]
            for entry, dialogue in zip(run, self._dialogues.of(run, PROMPTS in self._places), strict=True):
                rated[entry] = self._ranker.rate(dialogue)
                yield
        blend(rated.values(), closeness)
        for entry, each in rated.items():
            each.score += _PINNED_BONUS if entry.marks.pinned else 0
        if hints:
            hints.favour(rated.values())
        self.rated = rated

    def merits(self) -> defaultdict[CatalogEntry, float]:
        """Those that were read closely come before the rest, whose estimates are at most 1."""
        merits = defaultdict(float, self.estimates)
        merits.update({entry: 1 + rated.score for entry, rated in self.rated.items()})
        return merits

    def telling_terms(self) -> list[Term]:
        """Without those that are too common to say anything, unless all are."""
        pairs = zip(self.terms, self._ranker.commonness, strict=True)
        return [term for term, share in pairs if share <= _COMMON_SHARE] or self.terms


def _sizes(entries: Sequence[CatalogEntry]) -> dict[int, int]:
    return {entry.row: entry.session.dialogue_chars for entry in entries}


def _summed(counts: list[dict[int, int]]) -> dict[int, int]:
    total = dict(counts[0])
    for more in counts[1:]:
        for row, count in more.items():
            total[row] = total.get(row, 0) + count
    return total
