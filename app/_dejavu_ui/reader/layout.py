"""A reading laid out at one width. Heights are never added up: a place is a row of a part of a passage."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.cells import cell_len
from textual.cache import LRUCache

from _dejavu_ui.lines import Piece, plain
from _dejavu_ui.reader.look import Look, ShownKinds
from _dejavu_ui.reader.painter import Painter
from _dejavu_ui.reader.parts import Lines, PassagePart
from dejavu._base.model import THINKING
from dejavu._base.text.matching import all_spans, contains
from dejavu._features.browser.passages import SPEECH, TOOL, Reading

_CACHED_PARTS = 400
_MARGIN_CHARS = " │▌"


class ScrollPosition(NamedTuple):
    passage: int
    part: int = 0
    row: int = 0


class ScreenRow(NamedTuple):
    pieces: list[Piece]
    #: The runs of characters that match.
    spans: list[tuple[int, int]]
    #: The blank line above a passage.
    is_gap: bool = False


class Layout:
    def __init__(self, reading: Reading, look: Look) -> None:
        self.reading = reading
        #: The keys of the passages that are not folded as their kind is, and of those shown although their kind is not.
        self.flipped: set[tuple[int, int]] = set()
        self.revealed: set[tuple[int, int]] = set()
        #: Called before each part is drawn, and may raise to give up.
        self.before_drawing: Callable[[], None] = lambda: None
        self._matches = set(reading.matches)
        self._parts: LRUCache[tuple[int, bool], list[PassagePart]] = LRUCache(_CACHED_PARTS)
        self._rows: LRUCache[tuple[int, int, bool], list[ScreenRow]] = LRUCache(_CACHED_PARTS)
        self.set_look(look)
        self.set_shown(look.shown)

    def set_look(self, look: Look) -> None:
        self.palette = look.palette
        self.width = look.size[0]
        self._painter = Painter(self.reading, look)
        self.forget_drawings()

    def forget_drawings(self) -> None:
        self._parts.clear()
        self._rows.clear()

    def set_shown(self, shown: ShownKinds) -> None:
        """Matches stay in view whatever their kind."""
        hidden = [kind for kind, is_shown in ((TOOL, shown.tools), (THINKING, shown.thinking)) if not is_shown]
        passages = self.reading.passages
        self.shown = shown
        self.visible = [
            at
            for at, it in enumerate(passages)
            if it.kind not in hidden or at in self._matches or it.key in self.revealed
        ] or list(range(len(passages)))

    def is_unfolded(self, at: int) -> bool:
        passage = self.reading.passages[at]
        starts_open = passage.kind in (SPEECH, THINKING) and not passage.is_long_prompt
        return (starts_open or bool(self.reading.file and passage.kind == TOOL)) != (passage.key in self.flipped)

    def neighbour(self, at: int, way: int) -> int | None:
        rank = bisect_right(self.visible, at) if way > 0 else bisect_left(self.visible, at) - 1
        return self.visible[rank] if 0 <= rank < len(self.visible) else None

    def nearest(self, at: int) -> int:
        return self.visible[min(bisect_left(self.visible, at), len(self.visible) - 1)]

    def parts(self, at: int) -> list[PassagePart]:
        if (key := (at, self.is_unfolded(at))) not in self._parts:
            self._parts[key] = self._painter.parts(at, key[1])
        return self._parts[key]

    def rows(self, at: int, part: int) -> list[ScreenRow]:
        if (key := (at, part, self.is_unfolded(at))) not in self._rows:
            self.before_drawing()
            lines = self.parts(at)[part].draw() or [[]]
            is_searched = at in self._matches and (part > 0 or self.reading.passages[at].kind != SPEECH)
            spans = _spans(lines, self.reading.sought.terms if is_searched else (), self.width)
            self._rows[key] = list(map(ScreenRow, lines, spans))
        return [ScreenRow([], [], True), *self._rows[key]] if part == 0 and self._has_gap(at) else self._rows[key]

    def _has_gap(self, at: int) -> bool:
        before = self.neighbour(at, -1)
        if before is None:
            return False
        kinds = (self.reading.passages[before].kind, self.reading.passages[at].kind)
        return self.is_unfolded(before) or kinds[0] != kinds[1] or kinds[0] == SPEECH

    def row(self, place: ScrollPosition) -> ScreenRow:
        return self.rows(place.passage, place.part)[place.row]

    def valid(self, place: ScrollPosition) -> ScrollPosition:
        """The nearest place that exists now."""
        if (at := self.nearest(place.passage)) != place.passage:
            return ScrollPosition(at)
        part = min(place.part, len(self.parts(at)) - 1)
        return ScrollPosition(at, part, min(place.row, len(self.rows(at, part)) - 1))

    def heading(self, at: int) -> ScrollPosition:
        return ScrollPosition(at, 0, int(self._has_gap(at)))

    def end(self, at: int) -> ScrollPosition:
        part = len(self.parts(at)) - 1
        return ScrollPosition(at, part, len(self.rows(at, part)) - 1)

    def walk(self, place: ScrollPosition, way: int = 1) -> Iterator[ScrollPosition]:
        """Each place from this one on, downwards or upwards."""
        at, part, row = place
        while True:
            for number in range(row, len(self.rows(at, part)) if way > 0 else -1, way):
                yield ScrollPosition(at, part, number)
            part += way
            if not 0 <= part < len(self.parts(at)):
                if (neighbour := self.neighbour(at, way)) is None:
                    return
                at = neighbour
                part = 0 if way > 0 else len(self.parts(neighbour)) - 1
            row = 0 if way > 0 else len(self.rows(at, part)) - 1

    def step(self, place: ScrollPosition, rows: int) -> ScrollPosition:
        """So many rows further, or as far as there is."""
        return [it for _, it in zip(range(abs(rows) + 1), self.walk(place, 1 if rows > 0 else -1), strict=False)][-1]

    def matching_rows(self, at: int, way: int = 1, start: int | None = None) -> Iterator[ScrollPosition]:
        """The rows of a passage that hold a match, from its part `start` on."""
        parts = self.parts(at)
        terms = self.reading.sought.terms
        for part in range(len(parts))[start::way]:
            if part == 0 or any(contains(parts[part].text, term) for term in terms):
                rows = list(enumerate(self.rows(at, part)))
                yield from (ScrollPosition(at, part, number) for number, row in rows[::way] if row.spans)


def _spans(lines: Lines, terms: tuple[str, ...], width: int) -> list[list[tuple[int, int]]]:
    """For each line, what matches, including the halves of a match that wrapping has parted."""
    found: list[list[tuple[int, int]]] = [[] for _ in lines]
    if not terms:
        return found
    texts = [plain(line).rstrip() for line in lines]
    for at, text in enumerate(texts):
        below = texts[at + 1] if at + 1 < len(texts) else ""
        rest = below.lstrip(_MARGIN_CHARS)
        found[at] += all_spans(text, terms)
        for joint in (" ", "")[: 1 + (cell_len(text) >= width - 1)] if rest else ():
            for start, end in all_spans(text + joint + rest, terms):
                if start < len(text) and end > len(text + joint):
                    found[at].append((start, len(text)))
                    found[at + 1].append((len(below) - len(rest), len(below) - len(rest) + end - len(text + joint)))
    return [_merged(spans) for spans in found]


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Without overlap: each starts no earlier than the one before has ended."""
    kept: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if end > (done := kept[-1][1] if kept else 0):
            kept.append((max(start, done), end))
    return kept
