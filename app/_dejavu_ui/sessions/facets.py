"""The facets: a list beside the results where there is room, and one line above them where there is not."""

import sys
from collections.abc import Callable

from rich.style import Style
from textual.events import Click, Key
from textual.strip import Strip

from _dejavu_ui.lines import LineView, Piece, cells, clipped, fitted, plain, spread, strip
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette
from dejavu._features.browser.facets import Facets, FacetValue
from dejavu._features.browser.filtering import BRANCH, PR, PROJECT, SOURCE

_BARS = "▁▂▃▄▅▆▇█"
_MIN_PROJECTS = 3
_LABEL_CELLS = 24
_HEADINGS = {PR: "pull request"}
#: A shorter line has no room for branches.
_BRANCHES_FROM_CELLS = 110


def _sparkline(counts: list[int], palette: Palette) -> list[Piece]:
    top = max(counts)
    return [
        (_BARS[max(1, 7 * count // top)], palette.primary) if count else (_BARS[0], palette.rule) for count in counts
    ]


def _label_ink(value: FacetValue, palette: Palette) -> Style:
    ink = palette.source(value.value) if value.key == SOURCE else palette.text
    return palette.strong + ink if value.is_chosen else ink if value.sessions else palette.faint


def _count(value: FacetValue) -> str:
    return f"{value.sessions:,}" + "+" * value.is_partial


def _place_in_line(value: FacetValue) -> tuple[bool, int]:
    """Few fit, so the busiest months come before the latest."""
    return not value.is_chosen, -value.sessions if value.is_month else -sys.maxsize


class FacetList(LineView, can_focus=True):
    def __init__(self, chosen: Callable[[FacetValue], object], typed: Callable[[str], object]) -> None:
        super().__init__()
        self._chosen = chosen
        self._typed = typed
        self._facets: Facets | None = None
        self._values: list[FacetValue] = []
        self._cursor = 0
        self._by_line: list[FacetValue | None] = []
        #: The first project in view, and the screen line and text that offer the others.
        self._first_project = 0
        self._more: list[Piece] = []
        self._more_line = -1
        self._projects_shown = 0

    def show(self, facets: Facets) -> None:
        was = self._values[self._cursor][2:4] if self._values else None
        self._facets = facets
        self._values = [value for values in facets.values.values() for value in values]
        kept = (at for at, value in enumerate(self._values) if value[2:4] == was)
        self._cursor = next(kept, 0) if self.has_focus else 0
        self._first_project = 0
        self.redraw()

    def move(self, rows: int) -> None:
        self._cursor = (self._cursor + rows) % max(1, len(self._values))
        self.redraw()

    def choose(self) -> None:
        if self._values:
            self._chosen(self._values[self._cursor])

    def focus_on_click(self) -> bool:
        return False

    def on_click(self, event: Click) -> None:
        if event.y == self._more_line and self._facets:
            first = self._first_project + self._projects_shown
            self._first_project = first if first < len(self._facets.values[PROJECT]) else 0
            self.redraw()
        elif event.y < len(self._by_line) and (value := self._by_line[event.y]):
            self._chosen(value)

    def on_key(self, event: Key) -> None:
        """Typing goes on in the search box."""
        if event.is_printable and event.character and event.key != "space":
            event.stop()
            self._typed(event.character)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        cursor = self._values[self._cursor] if self._values and self.has_focus else None
        lines = self._lines(width - 3, height, cursor)
        at = next((y for y, (value, _) in enumerate(lines) if value is cursor), 0) if cursor else 0
        lines = lines[max(0, at + 2 - height) :][:height]
        lines += [(None, [])] * (height - len(lines))
        self._by_line = [value for value, _ in lines]
        self._more_line = next((y for y, (_, pieces) in enumerate(lines) if pieces is self._more), -1)
        edge: Piece = ("│", palette.page + palette.rule)
        drawn = []
        for value, pieces in lines:
            is_current = value is not None and value is cursor
            bar: Piece = ("▌", palette.primary) if is_current else (" ", None)
            base = palette.page + palette.selected if is_current else palette.page
            drawn.append(strip([*fitted([bar, *pieces], width - 1), edge], width, base))
        return drawn

    def _lines(self, width: int, height: int, cursor: FacetValue | None) -> list[tuple[FacetValue | None, list[Piece]]]:
        palette = self.palette
        facets = self._facets
        if not (facets and facets.values):
            return []
        lines: list[tuple[FacetValue | None, list[Piece]]] = []
        # Projects are the many, so they give way: to the headings with their gaps, the activity, and their last line.
        others = sum(len(values) + 2 for name, values in facets.values.items() if name != PROJECT)
        room = max(_MIN_PROJECTS, height - others - 6)
        for name, values in facets.values.items():
            hidden = 0
            if name == PROJECT and len(values) > room + 1:
                mine = cursor if cursor in values else next((facet for facet in values if facet.is_chosen), values[0])
                first = max(0, values.index(mine) + 1 - room, 0 if cursor else self._first_project)
                hidden = len(values) - len(values[first : first + room])
                values = values[first : first + room]
                self._projects_shown = room
            lines.append((None, [(_HEADINGS.get(name, name).upper(), palette.faint + palette.bold)]))
            for value in values:
                label = [
                    ("✓ " if value.is_chosen else " ", palette.key),
                    (clean_line(value.label), _label_ink(value, palette)),
                ]
                count = [(_count(value), palette.muted if value.sessions else palette.faint)]
                lines.append((value, spread(label, count, width)))
            if hidden:
                self._more = [(f" ▸ {hidden:,} more", palette.faint)]
                lines.append((None, self._more))
            lines.append((None, []))
        days = facets.bar_days * len(facets.activity)
        span = f"{days} days" if days < 100 else f"{days // 30} months"
        lines.append((None, [(" ", None), *_sparkline(facets.activity, palette)]))
        return [
            *lines,
            (None, spread([(f" {span}", palette.faint)], [("now", palette.faint)], len(facets.activity) + 1)),
        ]


class FacetLine(LineView):
    def __init__(self, chosen: Callable[[FacetValue], object]) -> None:
        super().__init__()
        self._chosen = chosen
        self._facets: Facets | None = None
        self._places: list[tuple[range, FacetValue]] = []

    def show(self, facets: Facets) -> None:
        self._facets = facets
        self.redraw()

    def on_click(self, event: Click) -> None:
        for place, value in self._places:
            if event.x in place:
                self._chosen(value)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        line: list[Piece] = []
        self._places = []
        room = width - 1
        spared = (PR,) if width >= _BRANCHES_FROM_CELLS else (PR, BRANCH)
        groups = [
            values
            for name, values in (self._facets.values.items() if self._facets else ())
            if name not in spared or any(value.is_chosen for value in values)
        ]
        for at, values in enumerate(groups):
            end = cells(line) + (room - cells(line)) // (len(groups) - at)
            for rank, value in enumerate(sorted(values, key=_place_in_line)):
                lead = ("  " if rank else "  │ ") if line else "   "
                label = ("✓ " if value.is_chosen else "") + plain(
                    clipped([(clean_line(value.label), None)], _LABEL_CELLS)
                )
                item = [
                    (lead, palette.rule),
                    (label, _label_ink(value, palette)),
                    (f" {_count(value)}", palette.faint),
                ]
                if cells([*line, *item]) > (end + 8 * (at + 1 < len(groups)) if rank else room) or not value.sessions:
                    break
                self._places.append((range(cells(line) + len(lead), cells([*line, *item])), value))
                line += item
        return [strip(line, width, palette.page)]
