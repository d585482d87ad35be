"""A unified diff as rows of the screen, with syntax colour, line numbers and marked words."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from rich.style import Style

from _dejavu_ui.code.listing import Listing, shown
from _dejavu_ui.lines import Piece, cells, clipped, plain, restyled, sliced, wrapped
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette
from dejavu._base.code.hunks import Hunk, hunks_of

Rows = list[list[Piece]]

#: A part draws in a few milliseconds.
_PART_CHARS = 2500
_PART_LINES = 60
_SIGN_CELLS = 2
#: With less room for code, numbers are left out.
_LEAST_CODE_CELLS = 20


class DiffPart(NamedTuple):
    #: The lines that it shows, as the diff has them.
    text: str
    draw: Callable[[], Rows]
    #: How many characters at the start of each row are its number.
    margin: int


def diff_parts(diff: Sequence[str], path: str, palette: Palette, width: int) -> list[DiffPart]:
    """One file's diff, in parts of which a view draws only those that it shows. Credentials must be masked already.

    A hunk has line numbers only if its `@@` line gives them. The path names the language.
    """
    hunks = list(hunks_of(diff))
    highest = max((hunk.highest_number for hunk in hunks), default=0)
    margin = max(3, len(str(highest))) + 2 if highest else 2
    painter = _Painter(palette, width, margin if width - margin >= _LEAST_CODE_CELLS else 0)
    parts: list[DiffPart] = []
    for hunk in hunks:
        if parts or hunk.title:
            parts.append(DiffPart(hunk.title, partial(painter.gap, hunk.title), painter.margin + _SIGN_CELLS))
        parts += painter.parts(hunk, path)
    return parts


class _Painter:
    def __init__(self, palette: Palette, width: int, margin: int) -> None:
        self.margin = margin
        self._palette = palette
        self._width = width
        self._room = max(2, width - margin - _SIGN_CELLS)

    def parts(self, hunk: Hunk, path: str) -> Iterator[DiffPart]:
        listing = cache(lambda side: Listing(hunk.side(side), path))
        for lines in _stretches(hunk.lines):
            text = "\n".join(hunk.lines[lines.start : lines.stop])
            if len(text) <= _PART_CHARS:
                yield DiffPart(text, partial(self._lines, hunk, listing, lines), self.margin)
                continue
            for start in range(0, len(text), _PART_CHARS):
                piece = text[start : start + _PART_CHARS]
                yield DiffPart(piece, partial(self._piece, hunk, lines.start, piece, start == 0), self.margin)

    def gap(self, title: str) -> Rows:
        return [clipped([(f"{' ' * self.margin}⋯ {clean_line(title)}", self._palette.faint)], self._width)]

    def _lines(self, hunk: Hunk, listing: Callable[[int], Listing], lines: range) -> Rows:
        palette = self._palette
        rows: Rows = []
        for at in lines:
            sign = hunk.signs[at]
            code: list[Piece] = [(shown(hunk.lines[at][1:]).strip(), palette.faint)]
            if sign != "\\":
                marked = palette.added_word if sign == "+" else palette.removed_word
                side = int(sign != "-")
                code = restyled(listing(side).line(hunk.rank(at, side), palette), hunk.marks(at, shown), marked)
            rows += self._rows(code, sign, hunk.number(at))
        return rows

    def _piece(self, hunk: Hunk, at: int, text: str, is_first: bool) -> Rows:
        """Of a line that is longer than a part."""
        code: list[Piece] = [(shown(text[is_first:]), self._palette.text)]
        return self._rows(code, hunk.signs[at], hunk.number(at), is_first)

    def _rows(self, code: list[Piece], sign: str, number: int | None, is_first: bool = True) -> Rows:
        palette = self._palette
        looks = {"+": (palette.success, palette.added), "-": (palette.error, palette.removed)}
        ink, wash = looks.get(sign, (palette.faint, Style()))
        label = f"{number} " if number and self.margin else ""
        rows = []
        for row in wrapped(code, self._room):
            row = row if cells(row) <= self._room else _without_last_spaces(row, cells(row) - self._room)
            gutter: list[Piece] = [
                ((label if is_first else "").rjust(self.margin), ink),
                (f"{sign} " if is_first and sign in looks else "  ", ink + wash),
            ]
            washed = [(text, wash + style) for text, style in row]
            rows.append([*gutter, *washed, (" " * (self._room - cells(row)), wash)])
            is_first = False
        return rows


def _without_last_spaces(row: list[Piece], count: int) -> list[Piece]:
    """Wrapping leaves the spaces at a break on the row before it, even beyond its width."""
    return sliced(row, 0, len(plain(row)) - count)


def _stretches(lines: Sequence[str]) -> Iterator[range]:
    """Each fits into a part, or is one line."""
    start = size = 0
    for at, line in enumerate(lines):
        if at > start and (size + len(line) > _PART_CHARS or at - start == _PART_LINES):
            yield range(start, at)
            start, size = at, 0
        size += len(line) + 1
    if lines:
        yield range(start, len(lines))
