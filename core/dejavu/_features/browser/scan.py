"""One pass of some words over sessions, newest first, in steps that can be abandoned."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from itertools import chain, repeat
from operator import attrgetter

import stringzilla as sz

from dejavu._base.errors import DejavuError
from dejavu._base.text.matching import fold
from dejavu._features.browser.catalog import CatalogEntry, SessionText
from dejavu._features.browser.history import History
from dejavu._features.browser.query import FILE_FILTERS, PROMPTS, SPEECH_PLACES, Filter, Query
from dejavu._features.browser.term_cache import ABSENT, PRESENT, UNKNOWN, TermCache
from dejavu._features.browser.texts import batches, read_text
from dejavu._index.blocks import DEEDS, DIALOGUE, OUTPUT_CHANNELS
from dejavu._index.view import IndexView
from dejavu._search.touched import FileQuery, calls_on, changing

_RUN_SESSIONS = 1024
_HELD_PLACES = (*SPEECH_PLACES, (DEEDS,))


class Scan:
    """It works on a batch of sessions one word at a time, which Python does several times faster than the reverse."""

    def __init__(
        self, history: History, cache: TermCache, places: tuple[str, ...], terms: list[str], query: Query | None = None
    ) -> None:
        """Every term must occur. The query adds its exclusions and its filters on files."""
        self._history = history
        self._cache = cache
        self._places = places
        # The longest word is likely the rarest, and spares looking for the others.
        self._wanted = [(term, cache.of(places, term)) for term in sorted(map(fold, terms), key=len, reverse=True)]
        self._unwanted = [(folded, cache.of(places, folded)) for folded in map(fold, query.excluded if query else ())]
        self.problems: list[str] = []
        self._files = list(self._file_queries(query)) if query else []
        self.uses_held = places in SPEECH_PLACES and not self._files

    def _file_queries(self, query: Query) -> Iterator[tuple[FileQuery, Filter]]:
        for chosen in query.filters:
            try:
                if chosen.key in FILE_FILTERS:
                    yield FileQuery(self._history.env, chosen.value), chosen
            except DejavuError:
                self.problems.append(f"{chosen.key}:{chosen.value} is ignored: it names no file")

    def collect(
        self, entries: Sequence[CatalogEntry], hits: list[CatalogEntry], counted: Container[bytes] = ()
    ) -> Iterator[None]:
        """Add those of the entries that match to `hits`, in order.

        Words that are to be `counted` for a ranking are counted now, which spares a second pass over the text.
        """
        if not (self._wanted or self._unwanted or self._files):
            hits += entries
            return
        for batch, is_held in batches(chain.from_iterable(self._candidates(entries)), self.uses_held):
            if is_held:
                hits += self._match_held(batch, counted)
            else:
                with self._history.look() as view:
                    hits += self._match_indexed(view, batch)
            yield

    def count(self, entries: Sequence[CatalogEntry], needles: list[bytes]) -> Iterator[None]:
        """Fill in the cache's counts of these needles for these sessions."""
        for needle in needles:
            seen, counts = self._cache.of(self._places, needle), self._cache.counts(self._places, needle)
            uncounted = [entry for entry in entries if entry.row not in counts and seen[entry.row] != ABSENT]
            for batch, is_held in batches(uncounted, self._places in _HELD_PLACES):
                if is_held:
                    self._count_held(batch, needle, seen)
                else:
                    with self._history.look() as view:
                        self._count_indexed(view, batch, needles)
                yield

    def _count_held(self, entries: list[CatalogEntry], needle: bytes, seen: bytearray) -> None:
        counts = self._cache.counts(self._places, needle)
        for entry, count in zip(entries, map(sz.count, self._held_texts(entries), repeat(needle)), strict=True):
            seen[entry.row] = PRESENT if count else ABSENT
            if count:
                counts[entry.row] = count

    def _held_texts(self, entries: list[CatalogEntry]) -> Iterator[bytes]:
        if PROMPTS in self._places:
            return (self._searched(entry.text) for entry in entries)
        return map(attrgetter("text.deeds" if DEEDS in self._places else "text.data"), entries)

    def _searched(self, text: SessionText | None) -> bytes:
        assert text
        return text.data[: text.prompts_end] if PROMPTS in self._places else text.data

    def _candidates(self, entries: Sequence[CatalogEntry]) -> Iterator[Sequence[CatalogEntry]]:
        """Those not known to lack a word, a run at a time, so that the first hits do not wait for the whole list."""
        for start in range(0, len(entries), _RUN_SESSIONS):
            run = entries[start : start + _RUN_SESSIONS]
            for _, seen in self._wanted:
                run = [entry for entry in run if seen[entry.row] != ABSENT]
            yield run

    def _match_held(self, entries: list[CatalogEntry], counted: Container[bytes]) -> list[CatalogEntry]:
        for words, is_wanted in ((self._wanted, True), (self._unwanted, False)):
            for needle, seen in words:
                unknown = [entry for entry in entries if seen[entry.row] == UNKNOWN]
                if needle in counted:
                    self._count_held(unknown, needle, seen)
                else:
                    for entry, text in zip(unknown, self._held_texts(unknown), strict=True):
                        seen[entry.row] = PRESENT if sz.contains(text, needle) else ABSENT
                entries = [entry for entry in entries if (seen[entry.row] != ABSENT) == is_wanted]
        return entries

    def _match_indexed(self, view: IndexView, entries: list[CatalogEntry]) -> list[CatalogEntry]:
        """The same answer for sessions that are not held, and for the places that never are."""
        words = self._wanted + self._unwanted
        if needles := [needle for needle, seen in words if any(seen[entry.row] == UNKNOWN for entry in entries)]:
            self._count_indexed(view, entries, needles)
        entries = [
            entry
            for entry in entries
            if all(seen[entry.row] != ABSENT for _, seen in self._wanted)
            and all(seen[entry.row] == ABSENT for _, seen in self._unwanted)
        ]
        for file, it in self._files:
            rows = [entry.row for entry in entries]
            touched = changing(view, file, rows) if it.key == "changed" else set(calls_on(view, file, rows))
            if it.key == "read":
                touched -= changing(view, file, touched)
            entries = [entry for entry in entries if (entry.row in touched) != it.negated]
        return entries

    def _count_indexed(self, view: IndexView, entries: list[CatalogEntry], needles: list[bytes]) -> None:
        totals = {entry.row: [0] * len(needles) for entry in entries}
        for entry in entries if {DIALOGUE, PROMPTS}.intersection(self._places) else ():
            text = (
                self._searched(entry.text or read_text(view, entry)) if PROMPTS in self._places else entry.folded_title
            )
            totals[entry.row] = [sz.count(text, needle) for needle in needles]
        for channel in self._places:
            if channel != PROMPTS and (self._cache.catalog.has_output or channel not in OUTPUT_CHANNELS):
                for _, row, counts in view.scan(channel, needles, list(totals)):
                    totals[row] = [one + other for one, other in zip(totals[row], counts, strict=True)]
        for at, needle in enumerate(needles):
            seen = self._cache.of(self._places, needle)
            counted = self._cache.counts(self._places, needle)
            for row, counts in totals.items():
                seen[row] = PRESENT if counts[at] else ABSENT
                if counts[at]:
                    counted[row] = counts[at]
