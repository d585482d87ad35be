"""A long list under a box that narrows it."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.events import Key
from textual.widget import Widget
from textual.widgets import Static

from _dejavu_ui.features.files.stop import Stop
from _dejavu_ui.lines import Piece
from _dejavu_ui.literal import literal
from _dejavu_ui.rows import RowList
from _dejavu_ui.sessions.query_box import LineInput, PromptSign
from dejavu._base.text.amounts import share_of
from dejavu._base.text.matching import fold

Row = TypeVar("Row")


class Finder(Stop, Generic[Row]):
    DEFAULT_CSS = """
    Finder .count { width: auto; padding: 0 2; color: $foreground 60%; }
    Finder RowList { height: 1fr; border-top: solid $foreground 20%; }
    """
    placeholder = ""
    #: What a row is called, and what is said if there is none at all.
    noun = ""
    without_any = ""

    def __init__(self, heading: str, text: str, cursor: int) -> None:
        super().__init__(heading)
        self.rows: RowList[Row] = RowList(self.paint, self.moved, self.choose)
        self.rows.has_gaps = False
        self.rows.without_rows = ["Reading what the sessions did…", "The first time, this reads each of them."]
        self.typed = text
        self.first_cursor = cursor
        self._count = Static(classes="count")
        #: Each row after its folded text; None until they are read.
        self._all: list[tuple[bytes, Row]] | None = None

    def paint(self, row: Row, width: int) -> list[list[Piece]]:
        raise NotImplementedError

    def choose(self) -> None:
        raise NotImplementedError

    def moved(self) -> None:
        pass

    def arranged(self, matching: list[Row]) -> Sequence[Row]:
        """The rows to show, given those that hold every word."""
        return matching

    @property
    def is_read(self) -> bool:
        return self._all is not None

    def compose_body(self) -> ComposeResult:
        typed = self.typed
        box = LineInput(self.placeholder, self._edited)
        yield Widget(PromptSign(), box, self._count, classes="input-line")
        yield self.rows
        box.set(typed)

    def take(self, rows: list[tuple[bytes, Row]]) -> None:
        self._all = rows
        self.narrow(self.first_cursor)

    def _edited(self, text: str) -> None:
        if text != self.typed:
            self.typed = text
            self.narrow()

    def narrow(self, cursor: int = 0) -> None:
        matching = self._all or []
        for word in map(fold, self.typed.split()):
            matching = [entry for entry in matching if word in entry[0]]
        rows = self.arranged([row for _, row in matching])
        if self._all is None:
            self.rows.show(rows, 1, self.rows.without_rows)
            return
        self.rows.show(rows, 1, [f"No {self.noun} matches." if self._all else self.without_any], cursor)
        self._count.update(literal(share_of(min(len(rows), len(matching)), len(self._all), self.noun)))

    def on_key(self, event: Key) -> None:
        if event.key == "enter":
            event.stop()
            self.choose()
        else:
            self.rows.steer(event)
