"""One pass of a query's words over sessions, newest first, in steps that can be abandoned."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from stringzilla import find

from dejavu._browse import ranking
from dejavu._browse.periods import day_number
from dejavu._browse.ranking import IN_PROMPT, IN_REPLY, IN_TITLE
from dejavu._browse.texts import Text, batches, read_text
from dejavu._errors import DejavuError
from dejavu._index.blocks import DIALOGUE, OUTPUT_CHANNELS
from dejavu._search.touched import FileQuery, calls_on
from dejavu._text.matching import fold

if TYPE_CHECKING:
    from dejavu._browse.catalog import Catalog, Entry
    from dejavu._browse.history import History
    from dejavu._browse.query import Query
    from dejavu._index.view import IndexView

_REMEMBERED_NEEDLES = 128


class Absences:
    """Which sessions of one catalog are known to lack a word, and so every longer word that holds it."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._flags: dict[tuple[tuple[str, ...], bytes], bytearray] = {}

    def of(self, places: tuple[str, ...], needle: bytes) -> bytearray:
        """A flag for each row, for the caller to add to."""
        known = [flags for (where, part), flags in self._flags.items() if where == places and part in needle]
        self._flags.pop((places, needle), None)
        flags = self._flags[places, needle] = self.union(known)
        if len(self._flags) > _REMEMBERED_NEEDLES:
            del self._flags[next(iter(self._flags))]
        return flags

    def union(self, several: list[bytearray]) -> bytearray:
        bits = 0
        for flags in several:
            bits |= int.from_bytes(flags)
        return bytearray(bits.to_bytes(self.catalog.last_row + 1))


class Scan:
    def __init__(self, history: History, absences: Absences, query: Query, places: tuple[str, ...] = ()) -> None:
        self._history, self._absences = history, absences
        places = places or query.places
        self._channels = [it for it in places if absences.catalog.has_output or it not in OUTPUT_CHANNELS]
        # The longest word is likely the rarest, and spares looking for the others.
        self._needles = sorted(query.needles, key=len, reverse=True)
        self._wanted = [(needle, absences.of(places, needle)) for needle in self._needles]
        self._unwanted = [(needle, absences.of(places, needle)) for needle in map(fold, query.excluded)]
        self._phrase = b" ".join(query.needles) if len(query.needles) > 1 else b""
        self._lacks_phrase = absences.of((DIALOGUE,), self._phrase) if self._phrase else bytearray()
        self.problems: list[str] = []
        self._files = list(self._file_queries(query))
        self._uses_held = places == (DIALOGUE,)
        self.ranks = query.is_rankable and DIALOGUE in places
        self._today = day_number(history.env.clock())
        #: For each hit, if `ranks`.
        self.scores: dict[Entry, float] = {}

    def _file_queries(self, query: Query) -> Iterator[tuple[FileQuery, bool]]:
        for it in query.filters:
            try:
                if it.key == "file":
                    yield FileQuery(self._history.env, it.value), it.negated
            except DejavuError:
                self.problems.append(f"file:{it.value} is ignored: it names no file")

    def collect(self, entries: Sequence[Entry], hits: list[Entry], scored: bool = True) -> Iterator[None]:
        """Add those of the entries that match to `hits`, in order."""
        if not (self._wanted or self._unwanted or self._files):
            hits += entries
            return
        if self._wanted:
            ruled_out = self._absences.union([flags for _, flags in self._wanted])
            entries = [entry for entry in entries if not ruled_out[entry.row]]
        scored = scored and self.ranks
        for batch in batches(entries, self._uses_held and not self._files):
            held = [entry for entry in batch if entry.text] if self._uses_held else []
            if len(held) == len(batch) and not self._files:
                hits += self._match_held(batch, scored)
            else:
                with self._history.look() as view:
                    hits += self._match_any(view, batch, scored)
            yield

    def _match_held(self, entries: list[Entry], scored: bool) -> list[Entry]:
        """Each key press spends most of its time here."""
        hits, wanted, unwanted = [], self._wanted, self._unwanted
        for entry in entries:
            data, title_end, prompts_end, _ = text = entry.text  # type: ignore[misc]
            worth = 0.0
            for needle, lacks in wanted:
                at = find(data, needle)
                if at < 0:
                    lacks[entry.row] = 1
                    break
                worth += IN_REPLY if at >= prompts_end else IN_PROMPT if at >= title_end else IN_TITLE
            else:
                if not (unwanted and self._is_excluded(entry, data)):
                    hits.append(entry)
                    if scored:
                        self._score(entry, text, worth)  # type: ignore[arg-type]
        return hits

    def _is_excluded(self, entry: Entry, data: bytes) -> bool:
        for needle, lacks in self._unwanted:
            if not lacks[entry.row] and find(data, needle) >= 0:
                return True
            lacks[entry.row] = 1
        return False

    def _match_any(self, view: IndexView, entries: list[Entry], scored: bool) -> list[Entry]:
        """The same answer, from the index."""
        if self._wanted or self._unwanted:
            entries = self._having_words(view, entries)
        for file, negated in self._files:
            touched = calls_on(view, file, [entry.row for entry in entries])
            entries = [entry for entry in entries if (entry.row in touched) != negated]
        for entry in entries if scored else ():
            text = entry.text or read_text(view, entry)
            self._score(entry, text, sum(_worth(text, find(text.data, needle)) for needle in self._needles))
        return entries

    def _having_words(self, view: IndexView, entries: list[Entry]) -> list[Entry]:
        words = self._wanted + self._unwanted
        needles = [needle for needle, _ in words]
        titles = {entry.row: fold(entry.title) if DIALOGUE in self._channels else b"" for entry in entries}
        present = {row: [needle in title for needle in needles] for row, title in titles.items()}
        for channel in self._channels:
            for _, row, counts in view.scan(channel, needles, present):
                present[row] = [bool(known or count) for known, count in zip(present[row], counts, strict=True)]
        for row, found in present.items():
            for (_, lacks), is_there in zip(words, found, strict=True):
                lacks[row] = not is_there
        needed = [True] * len(self._wanted) + [False] * len(self._unwanted)
        return [entry for entry in entries if present[entry.row] == needed]

    def _score(self, entry: Entry, text: Text, worth: float) -> None:
        score = worth / len(self._needles) + ranking.standing(entry, len(text.data), self._today)
        looks_closer = len(self.scores) < ranking.CLOSER_LOOKS
        if looks_closer:
            score += ranking.frequency(text, self._needles[0])
        if self._phrase:
            if not self._lacks_phrase[entry.row] and (at := find(text.data, self._phrase)) >= 0:
                score += ranking.AS_TYPED + _worth(text, at) / 2
            else:
                self._lacks_phrase[entry.row] = text.is_whole
                if looks_closer:
                    score += ranking.closeness(text, self._needles[0], self._needles[1:])
        self.scores[entry] = score


def _worth(text: Text, at: int) -> float:
    return IN_REPLY if at < 0 or at >= text.prompts_end else IN_PROMPT if at >= text.title_end else IN_TITLE
