"""The lines of a file, coloured a section at a time, so that its length costs nothing."""

from collections.abc import Sequence

from _dejavu_ui.code.syntax import coloured
from _dejavu_ui.lines import Piece
from _dejavu_ui.literal import clean_text
from _dejavu_ui.palette import Palette
from dejavu._base.code.syntax import MAX_LINE_CHARS, language_of

#: About so many lines are coloured together.
_SECTION_LINES = 150
_KEPT_SECTIONS = 16


class Listing:
    def __init__(self, lines: Sequence[str], path: str) -> None:
        """The lines are as history has them, without their line feeds. The path only names their language."""
        self._lines = lines
        self._path = path
        self._sections: dict[tuple[int, Palette], list[list[Piece]]] = {}

    def line(self, at: int, palette: Palette) -> list[Piece]:
        """Inert, and counted from 0. A line too long to colour is plain."""
        if len(self._lines[at]) > MAX_LINE_CHARS:
            return [(shown(self._lines[at]), palette.text)]
        section = at // _SECTION_LINES
        section -= at < self._start(section)
        start = self._start(section)
        if (section, palette) not in self._sections:
            if len(self._sections) == _KEPT_SECTIONS:
                del self._sections[next(iter(self._sections))]
            lines = self._lines[start : self._start(section + 1)]
            code = "\n".join(shown(line) if len(line) <= MAX_LINE_CHARS else "" for line in lines)
            self._sections[section, palette] = coloured(code, language_of(self._path), palette)
        return self._sections[section, palette][at - start]

    def _start(self, section: int) -> int:
        """A lexer begins afresh there, so if it can be, it is a paragraph of least indentation: not inside a string."""
        first = section * _SECTION_LINES
        lines = self._lines
        near = range(first, min(len(lines), first + _SECTION_LINES)) if section else ()
        paragraphs = (at for at in near if not lines[at - 1][:80].strip() and lines[at][:80].strip())
        return min(paragraphs, key=lambda at: _indentation(lines[at][:80]), default=first)


def shown(line: str) -> str:
    """One line stays one line."""
    return clean_text(line.removesuffix("\r")).replace("\n", " ")


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
