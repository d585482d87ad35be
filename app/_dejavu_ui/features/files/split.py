"""A list, and beside or below it the code of the selected row."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from rich.style import Style
from textual.app import ComposeResult
from textual.events import Key
from textual.widget import Widget

from _dejavu_ui.features.files.code_pane import CodePane
from _dejavu_ui.features.files.stop import Stop
from _dejavu_ui.lines import Piece
from _dejavu_ui.literal import clean_line
from _dejavu_ui.rows import RowList

Row = TypeVar("Row")

_SIDE_BY_SIDE_CELLS = 116
#: The share of the lines that the list may take when it lies above the code.
_STACKED_SHARE = 0.25
_LABEL_CELLS = 8


class Split(Stop, Generic[Row]):
    DEFAULT_CSS = """
    Split .halves, Split CodePane { width: 1fr; height: 1fr; }
    Split .halves { layout: vertical; }
    Split CodePane { border-top: solid $foreground 20%; }
    Split.-beside .halves { layout: horizontal; }
    Split.-beside RowList { width: 30%; min-width: 38; max-width: 60; }
    Split.-beside CodePane { border-top: none; }
    """
    #: How many lines a row has when the list lies beside the code. Above it, a row has one.
    lines_beside = 1

    def __init__(self, heading: str, waiting: str, cursor: int) -> None:
        super().__init__(heading)
        self.rows: RowList[Row] = RowList(self.paint, self.moved, self.choose)
        self.rows.has_gaps = False
        self.rows.without_rows = [waiting]
        self.code = CodePane()
        self._first_cursor = cursor

    def paint(self, row: Row, width: int) -> list[list[Piece]]:
        raise NotImplementedError

    def moved(self) -> None:
        raise NotImplementedError

    def choose(self) -> None:
        raise NotImplementedError

    @property
    def cursor(self) -> int:
        return self.rows.cursor if self.rows.rows else self._first_cursor

    def compose_body(self) -> ComposeResult:
        self._arrange()
        yield Widget(self.rows, self.code, classes="halves")

    def take(self, rows: Sequence[Row], without_rows: Sequence[str] = ()) -> None:
        self.rows.show(rows, self.rows.lines_each, without_rows, self._first_cursor)
        self._arrange()

    def note(self, label: str, text: str, style: Style | None = None) -> list[Piece]:
        palette = self.rows.palette
        return [(label.ljust(_LABEL_CELLS), palette.faint), (clean_line(text), style or palette.text)]

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        width, height = self.app.size
        count = len(self.rows.rows)
        is_beside = width >= _SIDE_BY_SIDE_CELLS and bool(count)
        self.set_class(is_beside, "-beside")
        self.code.display = bool(count)
        self.rows.has_divider = is_beside
        self.rows.lines_each = self.lines_beside if is_beside else 1
        self.rows.styles.height = "1fr" if is_beside or not count else min(count, max(1, int(height * _STACKED_SHARE)))
        self.rows.redraw()

    def on_key(self, event: Key) -> None:
        if event.key == "enter":
            event.stop()
            self.choose()
        elif not self.code.steer(event):
            self.rows.steer(event)
