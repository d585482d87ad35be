"""The rule between the list and the reader, which keys and the mouse can move."""

from collections.abc import Callable

from textual.events import MouseDown, MouseMove, MouseUp
from textual.strip import Strip
from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from _dejavu_ui.lines import LineView, strip

_USUAL_PERCENT = 52
_STEP_PERCENT = 4
#: Neither pane gets narrower.
_LEAST_CELLS = 32


class Divider(LineView):
    def __init__(self, left: Widget, moved: Callable[[], object]) -> None:
        super().__init__()
        self._left = left
        self._moved = moved
        #: The left pane's part of the width.
        self.percent = _USUAL_PERCENT
        self._room = 0
        self._is_dragged = False

    def place(self, room: int) -> int:
        """The left pane's width, when the two have this much between them."""
        self._room = room
        return max(_LEAST_CELLS, min(room - _LEAST_CELLS, round(room * self.percent / 100)))

    def step(self, way: int) -> None:
        if self.display:
            self._move_to(self.place(self._room) + way * self._room * _STEP_PERCENT / 100)
            browser_of(self).remember(list_percent=self.percent)

    def _move_to(self, cells: float) -> None:
        self.percent = round(100 * max(_LEAST_CELLS, min(self._room - _LEAST_CELLS, cells)) / self._room)
        self._moved()

    def on_mouse_down(self, _: MouseDown) -> None:
        self._is_dragged = True
        self.capture_mouse()
        self.redraw()

    def on_mouse_move(self, event: MouseMove) -> None:
        if self._is_dragged:
            self._move_to(event.screen_x - self._left.region.x)

    def on_mouse_up(self, _: MouseUp) -> None:
        if self._is_dragged:
            self._is_dragged = False
            self.release_mouse()
            self.redraw()
            browser_of(self).remember(list_percent=self.percent)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        return [strip([("│", palette.primary if self._is_dragged else palette.rule)], width, palette.page)] * height
