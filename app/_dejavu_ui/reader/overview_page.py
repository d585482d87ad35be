"""Where the user is in an overview. It moves as a sheet does, from one line that leads somewhere to the next."""

from __future__ import annotations

from collections.abc import Callable

from _dejavu_ui.lines import Piece
from _dejavu_ui.reader.items import Item
from _dejavu_ui.reader.look import Look
from dejavu._base.model import Session


class OverviewPage:
    def __init__(self, session: Session, paint: Callable[[Look, set[str]], list[Item]], look: Look) -> None:
        """`paint` is also given the sections that are unfolded."""
        self._session = session
        self._painter = paint
        self._look = look
        self._unfolded: set[str] = set()
        #: An index into the items, and the first line in view.
        self.cursor = 0
        self.top = 0
        self._paint()

    @property
    def session(self) -> Session:
        return self._session

    @property
    def item(self) -> Item:
        return self._items[self.cursor]

    @property
    def height(self) -> int:
        return max(1, self._look.size[1])

    def in_view(self) -> list[tuple[int, list[Piece]]]:
        return self.lines[self.top : self.top + self.height]

    def fit(self, look: Look) -> None:
        if (look.palette, look.size) != (self._look.palette, self._look.size):
            was = self.item
            self._look = look
            self._paint()
            same = [at for at, item in enumerate(self._items) if item[1:] == was[1:]]
            self._go_to(min(same, key=lambda at: abs(at - self.cursor), default=0))

    def take_place_of(self, old: OverviewPage) -> None:
        self._unfolded = old._unfolded
        self._paint()
        self.top = old.top
        self._go_to(min(old.cursor, len(self._items) - 1))

    def unfold(self) -> None:
        self._unfolded.add(self.item.section)
        self._paint()

    def _paint(self) -> None:
        self._items = self._painter(self._look, self._unfolded) or [Item([[]])]
        #: Each line, with the item that it belongs to.
        self.lines = [(at, line) for at, item in enumerate(self._items) for line in item.lines]
        self._stops = [at for at, item in enumerate(self._items) if item.leads_somewhere] or [0]

    def _go_to(self, at: int) -> None:
        self.cursor = at
        own = [y for y, (owner, _) in enumerate(self.lines) if owner == at]
        # What follows the last stop can be reached no other way.
        last = len(self.lines) - 1 if at == self._stops[-1] else own[-1]
        self.top = max(0, min(own[0], len(self.lines) - self.height, max(self.top, last + 1 - self.height)))

    def point_at(self, y: int) -> bool:
        """Whether that line of the view leads somewhere."""
        for at, _ in self.in_view()[y : y + 1]:
            if at in self._stops:
                self.cursor = at
                return True
        return False

    def move(self, way: int) -> None:
        further = [at for at in self._stops[::way] if (at - self.cursor) * way > 0]
        self._go_to(further[0] if further else self.cursor)

    read_on = move

    def scroll(self, rows: int) -> None:
        self.top = max(0, min(self.top + rows, len(self.lines) - self.height))
        if stops := [at for at, _ in self.in_view() if at in self._stops]:
            self.cursor = min(max(self.cursor, stops[0]), stops[-1])

    def turn_page(self, way: int) -> None:
        was = self.top
        self.scroll(way * max(1, self.height - 2))
        if self.top == was:
            self._go_to(self._stops[-1 if way > 0 else 0])

    def go_to_start(self) -> None:
        self._go_to(self._stops[0])

    def go_to_end(self) -> None:
        self._go_to(self._stops[-1])
