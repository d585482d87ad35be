"""Composing one screen line from styled pieces, and the base of the views that draw such lines."""

import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from rich._wrap import divide_line
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from _dejavu_ui.palette import Palette
from dejavu._base.text.matching import all_spans

#: Text that is inert already, and its style.
Piece = tuple[str, "Style | None"]

WHEEL_LINES = 3
_REMEMBERED_LINES = 400


def cells(pieces: Iterable[Piece]) -> int:
    return sum([len(text) if text.isascii() else cell_len(text) for text, _ in pieces])


def clipped(pieces: Sequence[Piece], width: int) -> list[Piece]:
    """As much as fits, with an ellipsis where it is cut."""
    if cells(pieces) <= width:
        return list(pieces)
    kept: list[Piece] = []
    for text, style in pieces if width > 0 else ():
        if cell_len(text) >= width:
            return [*kept, (set_cell_size(text, width - 1).rstrip() + "…", style)]
        kept.append((text, style))
        width -= cell_len(text)
    return kept


def fitted(pieces: Sequence[Piece], width: int) -> list[Piece]:
    """Exactly `width` cells."""
    if (spare := width - cells(pieces)) < 0:
        pieces = clipped(pieces, width)
        spare = width - cells(pieces)
    return [*pieces, (" " * spare, None)]


def spread(left: Sequence[Piece], right: Sequence[Piece], width: int) -> list[Piece]:
    """Exactly `width` cells, with `right` at the far end. The left gives way."""
    right = clipped(right, width)
    room = width - cells(right)
    gap = " " if right and room else ""
    return [*fitted(left, room - len(gap)), (gap, None), *right]


def joined(pieces: Iterable[Piece], style: Style) -> list[Piece]:
    """The pieces that are not empty, with a dot between them."""
    return [part for piece in pieces if piece[0] for part in ((" · ", style), piece)][1:]


def highlighted(text: str, terms: Sequence[str], style: Style, match: Style) -> list[Piece]:
    pieces: list[Piece] = []
    done = 0
    lit = style + match
    for start, end in all_spans(text, terms) if terms else ():
        pieces += [(text[done:start], style), (text[start:end], lit)]
        done = end
    return [*pieces, (text[done:], style)]


def restyled(pieces: Sequence[Piece], spans: Iterable[tuple[int, int]], style: Style) -> list[Piece]:
    """With a style laid over some runs of characters, which are in order."""
    result: list[Piece] = []
    done = 0
    for start, end in spans:
        result += sliced(pieces, done, start)
        result += [(text, own + style if own else style) for text, own in sliced(pieces, start, end)]
        done = end
    return [*result, *sliced(pieces, done, sys.maxsize)]


def sliced(pieces: Iterable[Piece], start: int, end: int) -> list[Piece]:
    kept: list[Piece] = []
    for text, style in pieces:
        if end <= 0:
            break
        if start < len(text):
            kept.append((text[max(0, start) : end], style))
        start = start - len(text)
        end = end - len(text)
    return kept


def plain(pieces: Iterable[Piece]) -> str:
    return "".join([text for text, _ in pieces])


def wrapped(pieces: list[Piece], width: int) -> list[list[Piece]]:
    """Broken between words where it can be."""
    text = plain(pieces)
    if cell_len(text) <= width:
        return [pieces]
    breaks = [0, *divide_line(text, max(2, width)), len(text)]
    return [sliced(pieces, start, end) for start, end in pairwise(breaks)]


def scroll_thumb(first: int, shown: int, total: int, height: int) -> range:
    """The lines that a scroll bar's thumb covers, when `shown` of `total` things are in view from `first` on."""
    if shown >= total:
        return range(0)
    size = max(1, height * shown // total)
    top = round((height - size) * min(1, first / (total - shown)))
    return range(top, top + size)


def folded(pieces: list[Piece], width: int, most_lines: int) -> list[list[Piece]]:
    """Wrapped, and cut short in its last line."""
    lines = wrapped(pieces, width)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [clipped([*lines[most_lines - 1], *lines[most_lines]], width)]
    return lines


def strip(pieces: Iterable[Piece], width: int, base: Style) -> Strip:
    return _strip(tuple(pieces), width, base)


# A strip is costly to make and keeps its escape codes, and from one frame to the next many lines stay as they are.
@lru_cache(_REMEMBERED_LINES)
def _strip(pieces: tuple[Piece, ...], width: int, base: Style) -> Strip:
    segments = [Segment(text, base + style if style else base) for text, style in pieces if text]
    spare = width - cells(pieces)
    if spare < 0:
        return Strip(segments).crop(0, width)
    return Strip([*segments, Segment(" " * spare, base)] if spare else segments, width)


class LineView(Widget):
    """Draws all of its visible lines at once, and keeps them until `redraw`, a new size or a new theme."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawn: list[Strip] = []
        self._drawn_for: object = None

    @property
    def palette(self) -> Palette:
        return browser_of(self).palette

    def draw(self, width: int, height: int) -> list[Strip]:
        raise NotImplementedError

    def redraw(self) -> None:
        self._drawn_for = None
        self.refresh()

    def _lines_now(self) -> list[Strip]:
        width, height = self.size
        if self._drawn_for != (state := (width, height, self.palette, self.has_focus)):
            lines = self.draw(width, height)
            self._drawn = lines + [Strip.blank(width, self.palette.page)] * (height - len(lines))
            self._drawn_for = state
        return self._drawn

    def render_line(self, y: int) -> Strip:
        lines = self._lines_now()
        return lines[y] if y < len(lines) else Strip.blank(self.size.width, self.palette.page)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual's own pass over each line, for borders and filters, would double the time of a frame."""
        if self.app.no_color or any(self.styles.gutter):
            return super().render_lines(crop)
        return [line.crop(crop.x, crop.right) for line in self._lines_now()[crop.y : crop.bottom]]
