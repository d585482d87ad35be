"""A list that draws only the rows in view. It never takes the focus: a search box or its tab steers it."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.style import Style
from textual.events import Click, Key
from textual.strip import Strip

from _dejavu_ui.lines import LineView, Piece, clipped, fitted, scroll_thumb, strip, wrapped

Row = TypeVar("Row")
#: A line, and the style under it.
_Line = tuple[list[Piece], Style]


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

    @property
    def selected(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def page(self) -> int:
        """How many rows are in view whole."""
        return max(1, (self.size.height + self.has_gaps) // (self.lines_each + self.has_gaps))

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
            self.top = max(0, self.cursor - self.page + 1, min(self.top, self.cursor, len(self.rows) - self.page))
        self.redraw()

    def on_resize(self) -> None:
        self.scroll_to_cursor()

    def on_click(self, event: Click) -> None:
        if (at := self.top + event.y // (self.lines_each + self.has_gaps)) < len(self.rows):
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
        blank: _Line = ([], palette.page)
        lines = [] if self.rows else self._explanation(width - 1)
        for at in range(self.top, min(len(self.rows), self.top + page + 1)):
            lines += self._row_lines(at, width - 1)
            if self.has_gaps:
                lines.append(blank)
        thumb = scroll_thumb(self.top, page, len(self.rows), height)
        track: Piece = ("│" if self.has_divider else " ", palette.page + palette.rule)
        grip: Piece = ("┃", palette.page + palette.faint)
        # Each line becomes one strip, and only once: joining strips would take as long as all the rest.
        return [
            strip([*fitted(pieces, width - 1), grip if y in thumb else track], width, base)
            for y, (pieces, base) in enumerate((lines + [blank] * height)[:height])
        ]

    def _row_lines(self, at: int, width: int) -> list[_Line]:
        palette = self.palette
        bar: Piece = (" ", None)
        base = palette.page
        if at == self.cursor:
            bar = ("▏", palette.faint) if self.is_idle else ("▌", palette.primary)
            base += palette.selected_idle if self.is_idle else palette.selected
        return [([bar, *clipped(line, width - 2)], base) for line in self._paint(self.rows[at], width - 2)]

    def _explanation(self, width: int) -> list[_Line]:
        palette = self.palette
        lines: list[list[Piece]] = []
        for at, text in enumerate(self.without_rows):
            lines += [[], *wrapped([(text, palette.muted if at else palette.strong)], width - 4)]
        return [([("  ", None), *line], palette.page) for line in lines]
