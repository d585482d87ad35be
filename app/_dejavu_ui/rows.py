"""A list that draws only the rows in view. It never takes the focus: a search box or its tab steers it."""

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
        self._paint = paint
        self._moved = moved
        self._chosen = chosen
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        #: The first row in view.
        self.top = 0
        self.lines_each = 1
        #: Whether a blank line follows each row.
        self.has_gaps = True
        #: Whether a rule parts it from a pane on its right.
        self.has_divider = False
        #: The keys steer something else, so the selection is paler.
        self.is_idle = False
        #: A heading and paragraphs, all inert, to show if there is no row.
        self.without_rows: Sequence[str] = ()
        #: The row that each line on the screen belongs to.
        self._row_at: list[int | None] = []

    @property
    def selected(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def page(self) -> int:
        """How many rows are in view whole."""
        room = self.size.height + self.has_gaps
        for at in range(self.top, len(self.rows)):
            room -= self._height(at, at == self.top)
            if room < 0:
                return max(1, at - self.top)
        return max(1, len(self.rows) - self.top)

    def group_of(self, at: int) -> str:
        """The heading that a row stands under. Rows of one group are neighbours."""
        return ""

    def show(self, rows: Sequence[Row], lines_each: int, without_rows: Sequence[str], cursor: int = 0) -> None:
        self.rows = rows
        self.lines_each = lines_each
        self.without_rows = without_rows
        self.cursor = cursor
        self.top = self.top if cursor else 0
        self.move(0)

    def steer(self, event: Key) -> bool:
        """Whether the key was one that moves the selection."""
        steps = {"up": -1, "down": 1, "pageup": -self.page, "pagedown": self.page}
        if event.key in steps:
            event.stop()
            self.move(steps[event.key])
        return event.key in steps

    def move(self, rows: int) -> None:
        self.cursor = max(0, min(len(self.rows) - 1, self.cursor + rows))
        self.scroll_to_cursor()
        self._moved()

    def scroll_to_cursor(self) -> None:
        if self.size.height:
            last_page = self._top_showing(len(self.rows) - 1)
            self.top = max(self._top_showing(self.cursor), min(self.top, self.cursor, last_page))
        self.redraw()

    def _top_showing(self, last: int) -> int:
        """The first row in view when this one is at the bottom."""
        room = self.size.height + self.has_gaps
        for at in range(last, -1, -1):
            if self._height(at, True) > room:
                return min(last, at + 1)
            room -= self._height(at, False)
        return 0

    def _heading(self, at: int, is_top: bool) -> str:
        group = self.group_of(at)
        return group if group and (is_top or at == 0 or group != self.group_of(at - 1)) else ""

    def _height(self, at: int, is_top: bool) -> int:
        return self.lines_each + self.has_gaps + bool(self._heading(at, is_top))

    def on_resize(self) -> None:
        self.scroll_to_cursor()

    def on_click(self, event: Click) -> None:
        if event.y < len(self._row_at) and (at := self._row_at[event.y]) is not None:
            self.move(at - self.cursor)
            if event.chain > 1:
                self._chosen()

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        page = self.page
        blank = strip([], width - 1, palette.page)
        lines = [] if self.rows else self._explanation(width - 1)
        self._row_at = []
        for at in range(self.top, min(len(self.rows), self.top + page + 1)):
            if heading := self._heading(at, at == self.top):
                title = [
                    (f" {heading} ", palette.faint + palette.bold),
                    ("─" * (width - 4 - len(heading)), palette.rule),
                ]
                lines.append(strip(title, width - 1, palette.page))
                self._row_at.append(None)
            lines += self._row_strips(at, width - 1)
            if self.has_gaps:
                lines.append(blank)
            self._row_at += [at] * (len(lines) - len(self._row_at))
        thumb = scroll_thumb(self.top, page, len(self.rows), height)
        track = strip([("│" if self.has_divider else " ", palette.rule)], 1, palette.page)
        grip = strip([("┃", palette.faint)], 1, palette.page)
        return [line + (grip if y in thumb else track) for y, line in enumerate((lines + [blank] * height)[:height])]

    def _row_strips(self, at: int, width: int) -> list[Strip]:
        palette = self.palette
        bar: Piece = (" ", None)
        base = palette.page
        if at == self.cursor:
            bar = ("▏", palette.faint) if self.is_idle else ("▌", palette.primary)
            base += palette.selected_idle if self.is_idle else palette.selected
        return [strip([bar, *clipped(line, width - 2)], width, base) for line in self._paint(self.rows[at], width - 2)]

    def _explanation(self, width: int) -> list[Strip]:
        palette = self.palette
        lines: list[list[Piece]] = []
        for at, text in enumerate(self.without_rows):
            lines += [[], *wrapped([(text, palette.muted if at else palette.strong)], width - 4)]
        return [strip([("  ", None), *line], width, palette.page) for line in lines]
