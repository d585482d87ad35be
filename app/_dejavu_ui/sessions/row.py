"""One session's lines in the list."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.cells import cell_len

from _dejavu_ui.lines import Piece, clipped, highlighted, joined, spread
from _dejavu_ui.literal import clean_line
from _dejavu_ui.sessions.labels import badges, pin, title_of
from dejavu._base.text.amounts import plural
from dejavu._base.text.matching import first_span
from dejavu._features.browser.excerpts import MAX_MATCHES

if TYPE_CHECKING:
    from rich.style import Style

    from _dejavu_ui.palette import Palette
    from dejavu._features.browser.catalog import CatalogEntry
    from dejavu._features.browser.search import Results

_PROJECT_CELLS, _SOURCE_CELLS, _AGE_CELLS = 15, 9, 8
#: Text is cut this far beyond the edge before it is matched, so that a match across the edge still shows.
_OVERHANG_CHARS = 20


class RowPainter:
    def __init__(self, palette: Palette, results: Results, entry: CatalogEntry, is_fork: bool, width: int) -> None:
        self._palette, self._entry, self._is_fork, self._width = palette, entry, is_fork, width
        self._terms, self._excerpt = results.sought.terms, results.excerpts.get(entry)
        forks = results.forks.get(entry)
        self._extras: list[Piece] = [(f"+{plural(len(forks), 'fork')}" if forks else "", palette.primary)]
        self._extras += badges(entry.session, entry.marks, palette)
        self._source: Piece = (entry.source, palette.source(entry.source))
        self._project: Piece = (clean_line(entry.project), palette.muted)

    def roomy(self, age: str) -> list[list[Piece]]:
        palette, indent = self._palette, "  " * self._is_fork
        facts = joined([self._source, self._project, (self._size(), palette.faint), *self._extras], palette.faint)
        title = spread(self._title(palette.strong), [(age, palette.faint)], self._width)
        return [title, clipped([(indent, None), *facts], self._width), *self._match(indent)]

    def compact(self, age: str, is_selected: bool) -> list[list[Piece]]:
        palette = self._palette
        title = self._title(palette.strong if self._terms or is_selected else palette.text)
        columns = [
            *clipped(joined(self._extras, palette.faint), self._width // 5),
            ("  ", None),
            *spread(clipped([self._project], _PROJECT_CELLS - 1), [], _PROJECT_CELLS),
            *spread([self._source], [], _SOURCE_CELLS),
            (age.rjust(_AGE_CELLS), palette.faint),
        ]
        return [spread(title, columns, self._width), *self._match("  ")]

    def _title(self, ink: Style) -> list[Piece]:
        palette, entry = self._palette, self._entry
        title = title_of(entry.session, entry.marks)[: self._width + _OVERHANG_CHARS]
        lead: list[Piece] = [("↳ " * self._is_fork, palette.faint), *pin(entry.marks, palette)]
        return lead + highlighted(title, self._terms, ink, palette.match)

    def _size(self) -> str:
        if not self._terms:
            return plural(self._entry.session.prompts, "prompt")
        count = self._excerpt.matches if self._excerpt else 0
        return (
            f"{MAX_MATCHES - 1}+ matches" if count >= MAX_MATCHES else plural(count, "match", "matches") * bool(count)
        )

    def _match(self, indent: str) -> list[list[Piece]]:
        palette, excerpt = self._palette, self._excerpt
        if not (self._terms and excerpt):
            return [[]] * bool(self._terms)
        lead = indent + "abandoned " * excerpt.abandoned
        text = _near_match(
            excerpt.text or clean_line(self._entry.session.opening), self._terms, self._width - len(lead)
        )
        return [
            clipped(
                [(lead, palette.warning), *highlighted(text, self._terms, palette.muted, palette.match)], self._width
            )
        ]


def _near_match(text: str, terms: tuple[str, ...], width: int) -> str:
    """The text from a word before its match: shortly before, unless too little follows to fill the line."""
    spans = (first_span(text, [term]) for term in (" ".join(terms), *sorted(terms, key=len, reverse=True)))
    start, end = next(filter(None, spans), (0, 0))
    if cell_len(text[:end]) > width * 3 // 4 and cell_len(text) > width:
        room, lead = max(width // 4, width - 1 - cell_len(text[start:])), text[:start]
        lead = lead[-room:] if lead.isascii() or cell_len(lead[-room:]) <= room else lead[-(room // 2) :]
        text = "…" + (lead.partition(" ")[2] if " " in lead else lead) + text[start:]
    return text[: width + _OVERHANG_CHARS]
