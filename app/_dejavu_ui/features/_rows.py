"""A list that draws only the rows in view. It never takes the focus: a search box steers it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

from _dejavu_ui.lines import LineView, Piece, clipped, scroll_thumb, strip, wrapped

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from textual.events import Click, Key
    from textual.strip import Strip

Row = TypeVar("Row")


class RowList(LineView, Generic[Row]):
    def __init__(
        self, paint: Callable[[Row, int], list[list[Piece]]], moved: Callable[[], object], chosen: Callable[[], object]
    ) -> None:
        """`paint` gives a row's lines for a width. `chosen` hears of a double click."""
        super().__init__()
        self._paint, self._moved, self._chosen = paint, moved, chosen
        self.rows: Sequence[Row] = ()
        self.has_divider = False
        #: The keys steer another list, so this one's selection is paler.
        self.is_idle = False
        self._cursor = self._top = 0
        self._row_lines = 1
        self._without_rows: Sequence[str] = ()

    @property
    def selected(self) -> Row | None:
        return self.rows[self._cursor] if self.rows else None

    @property
    def _page(self) -> int:
        return max(1, (self.size.height + 1) // self._row_lines)

    def show(self, rows: Sequence[Row], lines_each: int, without_rows: Sequence[str], cursor: int = 0) -> None:
        """`without_rows` is a heading and paragraphs, all inert, to show if there is no row."""
        self.rows, self._row_lines, self._without_rows = rows, lines_each + 1, without_rows
        self._cursor, self._top = cursor, self._top if cursor else 0
        self.move(0)

    def steer(self, event: Key) -> bool:
        """Whether the key was one that moves the selection."""
        steps = {"up": -1, "down": 1, "pageup": -self._page, "pagedown": self._page}
        if event.key in steps:
            event.stop()
            self.move(steps[event.key])
        return event.key in steps

    def move(self, rows: int) -> None:
        self._cursor = max(0, min(len(self.rows) - 1, self._cursor + rows))
        self.redraw()
        self._moved()

    def on_click(self, event: Click) -> None:
        if (at := self._top + event.y // self._row_lines) < len(self.rows):
            self.move(at - self._cursor)
            if event.chain > 1:
                self._chosen()

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette, page, blank = self.palette, self._page, strip([], width - 1, self.palette.page)
        self._top = max(0, self._cursor - page + 1, min(self._top, self._cursor, len(self.rows) - page))
        lines = []
        for at, text in enumerate(() if self.rows else self._without_rows):
            paragraph = wrapped([(text, palette.muted if at else palette.strong)], width - 5)
            lines += [blank, *(strip([("  ", None), *line], width - 1, palette.page) for line in paragraph)]
        for at, row in enumerate(self.rows[self._top : self._top + page + 1], self._top):
            selected = (
                ("▏", palette.page + palette.selected_idle) if self.is_idle else ("▌", palette.page + palette.selected)
            )
            bar, base = selected if at == self._cursor else (" ", palette.page)
            painted = (clipped(line, width - 3) for line in self._paint(row, width - 3))
            lines += [*(strip([(bar, palette.primary), *line], width - 1, base) for line in painted), blank]
        thumb = scroll_thumb(self._top, page, len(self.rows), height)
        edges = {True: ("┃", palette.faint), False: ("│" * self.has_divider, palette.rule)}
        return [
            line + strip([edges[y in thumb]], 1, palette.page)
            for y, line in enumerate((lines + [blank] * height)[:height])
        ]
