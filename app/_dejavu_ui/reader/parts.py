"""Text as parts of a passage. A long text is cut into several, and only those in view are ever drawn."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import NamedTuple

from rich.style import Style

from _dejavu_ui.code.diff import diff_parts
from _dejavu_ui.code.syntax import coloured
from _dejavu_ui.lines import Piece, wrapped
from _dejavu_ui.literal import clean_text
from _dejavu_ui.palette import Palette
from _dejavu_ui.reader.prose import prose_lines
from dejavu._sources.edits import FileEdit

Lines = list[list[Piece]]

#: A part draws in a few milliseconds. Markdown is cut only between paragraphs, and is shown literally beyond its cap.
PART_CHARS = 2500
MAX_MARKDOWN_CHARS = 12_000
_QUOTE_CELLS = 4


class PassagePart(NamedTuple):
    #: What it shows. A search finds the part with the match by this without drawing any, and copying draws on it.
    text: str
    draw: Callable[[], Lines]
    #: How many characters at the start of each line are decoration.
    margin: int = 0


def fixed(*lines: list[Piece]) -> PassagePart:
    return PassagePart("", lambda: list(lines))


class PartMaker:
    def __init__(self, palette: Palette, width: int, folder: str) -> None:
        """Links are shown without the folder, which ends in a slash."""
        self._palette = palette
        self._width = width
        self._folder = folder

    def literal(self, text: str, ink: Style) -> list[PassagePart]:
        return [
            PassagePart(piece, partial(self._literal_lines, piece, ink)) for piece in _cut(text.strip("\r\n").rstrip())
        ]

    def quoted(self, text: str, ink: Style) -> list[PassagePart]:
        def draw(piece: str) -> Lines:
            return self._behind_rule([[(line, ink)] for line in clean_text(piece).split("\n")])

        return [PassagePart(piece, partial(draw, piece), _QUOTE_CELLS) for piece in _cut(text.strip("\r\n").rstrip())]

    def command(self, text: str) -> list[PassagePart]:
        def draw(piece: str) -> Lines:
            return self._behind_rule(coloured(clean_text(piece), "bash", self._palette), ("  $ ", self._palette.faint))

        return [PassagePart(piece, partial(draw, piece), _QUOTE_CELLS) for piece in _cut(text)]

    def diff(self, edit: FileEdit) -> list[PassagePart]:
        return [PassagePart(*part) for part in diff_parts(_unified(edit), edit.path, self._palette, self._width)]

    def prose(self, text: str) -> list[PassagePart]:
        parts: list[PassagePart] = []
        for piece in _paragraph_runs(text.strip()):
            if parts:
                parts.append(fixed([]))
            if len(piece) > MAX_MARKDOWN_CHARS:
                parts += self.literal(piece, self._palette.text)
            else:
                parts.append(PassagePart(piece, partial(self._prose_lines, piece)))
        return parts

    def _literal_lines(self, text: str, ink: Style) -> Lines:
        return [row for line in clean_text(text).split("\n") for row in wrapped([(line, ink)], self._width)]

    def _behind_rule(self, lines: Lines, mark: Piece | None = None) -> Lines:
        rows = (row for line in lines for row in wrapped(line, self._width - _QUOTE_CELLS))
        margins = chain([mark] if mark else [], repeat(("  │ ", self._palette.rule)))
        return [[margin, *row] for row, margin in zip(rows, margins, strict=False)]

    def _prose_lines(self, text: str) -> Lines:
        try:
            lines = prose_lines(clean_text(text.replace(f"]({self._folder}", "](")), self._width, self._palette)
        except Exception:  # Any text is shown, whatever Rich or a lexer makes of it.
            lines = []
        return lines or self._literal_lines(text, self._palette.text)


def _unified(edit: FileEdit) -> tuple[str, ...]:
    """With the line numbers that are certain: those that the agent recorded, and a whole file's."""
    if len(edit.starts) == edit.diff.count("@@") + 1:
        headers = (f"@@ -{old} +{new} @@" for old, new in edit.starts)
        return tuple(next(headers) if line == "@@" else line for line in ("@@", *edit.diff))
    if edit.action == "edit" or not edit.diff or "@@" in edit.diff:
        return edit.diff
    return ("@@ -1 +1 @@", *edit.diff)


def _cut(text: str) -> Iterator[str]:
    """At the end of a line where there is one, or else of a word."""
    start = 0
    while len(text) - start > PART_CHARS:
        end = text.rfind("\n", start + 1, start + PART_CHARS)
        end = end if end > 0 else text.rfind(" ", start + 1, start + PART_CHARS)
        yield text[start : end if end > 0 else start + PART_CHARS].removesuffix("\r")
        start = end + 1 if end > 0 else start + PART_CHARS
    yield text[start:]


def _paragraph_runs(text: str) -> Iterator[str]:
    """Cut before a paragraph that is neither inside a code fence nor the indented rest of a list item."""
    start = 0
    end = text.find("\n\n", PART_CHARS)
    fences = text.count("```", 0, max(0, end))
    while end >= 0:
        if fences % 2 == 0 and not text[end + 2].isspace():
            yield text[start:end]
            start = end + 2
        counted = end
        end = text.find("\n\n", max(end + 2, start + PART_CHARS))
        fences += text.count("```", counted, max(0, end))
    yield text[start:]
