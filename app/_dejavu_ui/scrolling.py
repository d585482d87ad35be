"""A page of lines that is only read, and scrolls."""

from textual.events import Key
from textual.strip import Strip

from _dejavu_ui.lines import WHEEL_LINES, LineView, Piece, scroll_thumb, spread, strip

#: For the scroll bar, and a gap before it.
_EDGE_CELLS = 2


class ScrolledLines(LineView):
    def __init__(self) -> None:
        super().__init__()
        self._top = 0
        self._page: list[list[Piece]] = []
        self._page_for: object = None

    def lines(self, width: int) -> list[list[Piece]]:
        """All of them. They are kept until `show_from_top`, a new width or a new theme."""
        raise NotImplementedError

    def show_from_top(self) -> None:
        self._top = 0
        self._page_for = None
        self.redraw()

    def steer(self, event: Key) -> None:
        page = max(1, self.size.height - 2)
        if lines := {"up": -1, "down": 1, "pageup": -page, "pagedown": page}.get(event.key):
            event.stop()
            self._move(lines)

    def _move(self, lines: int) -> None:
        self._top = max(0, min(self._top + lines, len(self._page) - self.size.height))
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self._move(WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self._move(-WHEEL_LINES)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        if self._page_for != (width, palette):
            self._page_for = (width, palette)
            self._page = self.lines(width - _EDGE_CELLS)
        self._top = max(0, min(self._top, len(self._page) - height))
        thumb = scroll_thumb(self._top, height, len(self._page), height)
        return [
            strip(spread(line, [("┃" if y in thumb else " ", palette.faint)], width), width, palette.page)
            for y, line in enumerate(self._page[self._top : self._top + height])
        ]
