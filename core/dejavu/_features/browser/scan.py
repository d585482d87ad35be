"""One pass of a query's words over sessions, newest first, in steps that can be abandoned."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from stringzilla import find

from dejavu._base.errors import DejavuError
from dejavu._base.text.matching import fold
from dejavu._features.browser import ranking
from dejavu._features.browser.term_cache import ABSENT, IN_PROMPT, IN_REPLY, IN_TITLE, PRESENT, UNKNOWN, TermCache
from dejavu._features.browser.texts import Text, batches, read_text
from dejavu._index.blocks import DIALOGUE, OUTPUT_CHANNELS
from dejavu._search.touched import FileQuery, calls_on

if TYPE_CHECKING:
    from dejavu._features.browser.catalog import CatalogEntry
    from dejavu._features.browser.history import History
    from dejavu._features.browser.query import Query
    from dejavu._index.view import IndexView

    #: A folded word, and its sightings.
    _Word = tuple[bytes, bytearray]

_UNPLACED = (UNKNOWN, PRESENT)
_RUN_SESSIONS = 1024


class Scan:
    """It works on a batch of sessions one word at a time, which Python does several times faster than the reverse."""

    def __init__(self, history: History, sightings: TermCache, query: Query, places: tuple[str, ...] = ()) -> None:
        self._history = history
        places = places or query.places
        self._channels = [it for it in places if sightings.catalog.has_output or it not in OUTPUT_CHANNELS]
        # The longest word is likely the rarest, and spares looking for the others.
        self._wanted = [(it, sightings.of(places, it)) for it in sorted(query.needles, key=len, reverse=True)]
        self._unwanted = [(it, sightings.of(places, it)) for it in map(fold, query.excluded)]
        phrase = b" ".join(query.needles)
        self._phrase = (phrase, sightings.of((DIALOGUE,), phrase)) if len(query.needles) > 1 else None
        self.problems: list[str] = []
        self._files = list(self._file_queries(query))
        self.uses_held = places == (DIALOGUE,) and not self._files
        self.ranks = query.is_rankable and DIALOGUE in places
        #: For each hit, if `ranks`.
        self.scores: dict[CatalogEntry, float] = {}

    def _file_queries(self, query: Query) -> Iterator[tuple[FileQuery, bool]]:
        for it in query.filters:
            try:
                if it.key == "file":
                    yield FileQuery(self._history.env, it.value), it.negated
            except DejavuError:
                self.problems.append(f"file:{it.value} is ignored: it names no file")

    def collect(self, entries: Sequence[CatalogEntry], hits: list[CatalogEntry], scored: bool = True) -> Iterator[None]:
        """Add those of the entries that match to `hits`, in order."""
        if not (self._wanted or self._unwanted or self._files):
            hits += entries
            return
        scored = scored and self.ranks
        for batch, is_held in batches(chain.from_iterable(self._candidates(entries)), self.uses_held):
            if is_held:
                batch = self._match_held(batch)
                texts: list[Text] = [entry.text for entry in batch]  # type: ignore[misc]
            else:
                with self._history.look() as view:
                    batch = self._match_indexed(view, batch)
                    texts = [entry.text or read_text(view, entry) for entry in batch] if scored else []
                for word in self._wanted if scored else ():
                    _place(
                        word,
                        [pair for pair in zip(batch, texts, strict=True) if word[1][pair[0].row] == PRESENT],
                        IN_REPLY,
                    )
            if scored:
                self._score(batch, texts)
            hits += batch
            yield

    def _candidates(self, entries: Sequence[CatalogEntry]) -> Iterator[Sequence[CatalogEntry]]:
        """Those not known to lack a word, a run at a time, so that the first hits do not wait for the whole list."""
        for start in range(0, len(entries), _RUN_SESSIONS):
            run = entries[start : start + _RUN_SESSIONS]
            for _, seen in self._wanted:
                run = [entry for entry in run if seen[entry.row] != ABSENT]
            yield run

    def _match_held(self, entries: list[CatalogEntry]) -> list[CatalogEntry]:
        for words, is_wanted in ((self._wanted, True), (self._unwanted, False)):
            for word in words:
                seen = word[1]
                _place(word, [(it, it.text) for it in entries if seen[it.row] in _UNPLACED])  # type: ignore[misc]
                entries = [entry for entry in entries if (seen[entry.row] != ABSENT) == is_wanted]
        return entries

    def _match_indexed(self, view: IndexView, entries: list[CatalogEntry]) -> list[CatalogEntry]:
        """The same answer for sessions that are not held, and for the places that never are."""
        rows = [entry.row for entry in entries]
        if words := [
            (needle, seen) for needle, seen in self._wanted + self._unwanted if not all(seen[it] for it in rows)
        ]:
            needles = [needle for needle, _ in words]
            titles = {it.row: it.folded_title for it in entries} if DIALOGUE in self._channels else {}
            found = {(row, needle) for row, title in titles.items() for needle in needles if needle in title}
            for channel in self._channels:
                for _, row, counts in view.scan(channel, needles, rows):
                    found.update((row, needle) for needle, count in zip(needles, counts, strict=True) if count)
            for needle, seen in words:
                for row in rows:
                    seen[row] = seen[row] or (PRESENT if (row, needle) in found else ABSENT)
        entries = [
            entry
            for entry in entries
            if all(seen[entry.row] != ABSENT for _, seen in self._wanted)
            and all(seen[entry.row] == ABSENT for _, seen in self._unwanted)
        ]
        for file, negated in self._files:
            touched = calls_on(view, file, [entry.row for entry in entries])
            entries = [entry for entry in entries if (entry.row in touched) != negated]
        return entries

    def _score(self, entries: list[CatalogEntry], texts: list[Text]) -> None:
        rows, scores = [entry.row for entry in entries], [text.base_score for text in texts]
        shares = [(seen, [worth / len(self._wanted) for worth in ranking.WORD_WORTH]) for _, seen in self._wanted]
        if phrase := self._phrase:
            unknown = [pair for pair in zip(entries, texts, strict=True) if phrase[1][pair[0].row] in _UNPLACED]
            _place(phrase, [pair for pair in unknown if pair[1].is_whole])
            shares.append((phrase[1], ranking.PHRASE_WORTH))
        for seen, worth in shares:
            scores = [score + worth[seen[row]] for score, row in zip(scores, rows, strict=True)]
        anchor, *others = [needle for needle, _ in self._wanted]
        for at, text in enumerate(texts[: max(0, ranking.CLOSER_LOOKS - len(self.scores))]):
            scores[at] += ranking.frequency(text, anchor)
            if phrase and phrase[1][rows[at]] < PRESENT:
                scores[at] += ranking.closeness(text, anchor, others)
        self.scores.update(zip(entries, scores, strict=True))


def _place(word: _Word, texts: list[tuple[CatalogEntry, Text]], otherwise: int = ABSENT) -> None:
    """Note where the word first occurs in each text."""
    needle, seen = word
    for entry, (data, title_end, prompts_end, _, _) in texts:
        at = find(data, needle)
        seen[entry.row] = (
            IN_REPLY if at >= prompts_end else IN_PROMPT if at >= title_end else IN_TITLE if at >= 0 else otherwise
        )
