"""A few lines about a text, and below them its diff or listing, of which only what is in view is drawn."""

from collections.abc import Sequence

from textual.events import Key
from textual.strip import Strip

from _dejavu_ui.code.diff import DiffPart, Rows, diff_parts
from _dejavu_ui.lines import WHEEL_LINES, LineView, Piece, cells, clipped, folded, scroll_thumb, strip

#: A margin on the left, and the scroll bar.
_EDGE_CELLS = 2
#: A lower pane gives each note one line.
_ROOMY_LINES = 20
_NOTE_LINES = 3


class CodePane(LineView):
    def __init__(self) -> None:
        super().__init__()
        self._notes: Rows = []
        self._title: list[Piece] = []
        self._diff: Sequence[str] = ()
        self._path = ""
        self._parts: list[DiffPart] = []
        self._parts_for: object = None
        self._rows: dict[int, Rows] = {}
        #: The part at the top, and how many of its rows are above the view.
        self._part = self._row = 0
        self._page = 1

    def show(self, notes: Rows, title: list[Piece], diff: Sequence[str] = (), path: str = "") -> None:
        """The notes and the title are inert. The diff is masked, and its language is that of the path."""
        self._notes, self._title, self._diff, self._path = notes, title, diff, path
        self._parts, self._parts_for = [], None
        self._part = self._row = 0
        self.redraw()

    def steer(self, event: Key) -> bool:
        """Whether the key was one that scrolls."""
        page = max(1, self._page - 1)
        rows = {"j": 1, "k": -1, "pagedown": page, "space": page, "pageup": -page, "b": -page}.get(event.key)
        if rows:
            self._row += rows
        elif event.key in ("g", "home", "G", "end"):
            self._part, self._row = 0 if event.key in ("g", "home") else len(self._parts), 0
        else:
            return False
        event.stop()
        self.redraw()
        return True

    def on_mouse_scroll_down(self) -> None:
        self._row += WHEEL_LINES
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self._row -= WHEEL_LINES
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        room = width - _EDGE_CELLS
        if self._parts_for != (room, palette):
            self._parts_for, self._rows = (room, palette), {}
            self._parts = diff_parts(self._diff, self._path, palette, room)
        head = self._head(room, _NOTE_LINES if height >= _ROOMY_LINES or not self._diff else 1)
        self._page = max(1, height - len(head))
        rows = self._in_view()
        thumb = self._thumb()
        lines = [strip([(" ", None), *line], width, palette.page) for line in head]
        for y, row in enumerate(rows):
            grip = strip([("┃" if y in thumb else " ", palette.faint)], 1, palette.page)
            lines.append(strip([(" ", None), *row], width - 1, palette.page) + grip)
        return lines[:height]

    def _head(self, width: int, most: int) -> Rows:
        head: Rows = []
        for label, *text in self._notes:
            lines = folded(text, width - cells([label]), most)
            head += [[(" " * cells([label]), None) if at else label, *line] for at, line in enumerate(lines)]
        if self._title:
            title = clipped([("── ", self.palette.rule), *self._title, (" ", None)], width)
            head.append([*title, ("─" * (width - cells(title)), self.palette.rule)])
        return head

    def _rows_of(self, part: int) -> Rows:
        if part not in self._rows:
            self._rows = {at: rows for at, rows in self._rows.items() if abs(at - part) <= self._page}
            self._rows[part] = self._parts[part].draw()
        return self._rows[part]

    def _in_view(self) -> Rows:
        rows = self._from_top()
        if len(rows) < self._page:  # It has gone past the end.
            self._row -= self._page - len(rows)
            rows = self._from_top()
        return rows

    def _from_top(self) -> Rows:
        """First moves the top to the part that it has scrolled into."""
        self._part = min(self._part, len(self._parts))
        while self._row < 0 < self._part:
            self._part -= 1
            self._row += len(self._rows_of(self._part))
        while self._part < len(self._parts) and self._row >= len(self._rows_of(self._part)):
            self._row -= len(self._rows_of(self._part))
            self._part += 1
        self._row = max(0, self._row) if self._part < len(self._parts) else 0
        rows: Rows = []
        for part in range(self._part, len(self._parts)):
            rows += self._rows_of(part)
            if len(rows) >= self._row + self._page:
                break
        return rows[self._row : self._row + self._page]

    def _thumb(self) -> range:
        """A part that was not drawn counts as its lines, without wrapping."""
        sizes = [len(self._rows.get(at, ())) or part.text.count("\n") + 1 for at, part in enumerate(self._parts)]
        return scroll_thumb(sum(sizes[: self._part]) + self._row, self._page, sum(sizes), self._page)
