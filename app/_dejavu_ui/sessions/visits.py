"""Reading what the list did not lead to, and the way back from there."""

from collections.abc import Callable
from typing import NamedTuple

from _dejavu_ui.reader.pane import ReaderPane
from _dejavu_ui.reader.wanted import Wanted


class _Visit(NamedTuple):
    """A page that a tab or an action opened, and how things stood before."""

    #: The reader's, once it was open.
    depth: int
    came_from: str
    back: Callable[[], object] | None


class Visits:
    def __init__(self, reader: ReaderPane) -> None:
        self._reader = reader
        self._open: list[_Visit] = []
        #: During a visit, the tab to go back to.
        self.came_from = ""
        #: It began with the overview of sessions that are in the list.
        self.is_of_list = False

    def begin(self, wanted: Wanted, came_from: str, back: Callable[[], object] | None, is_step: bool) -> None:
        """After a step, Escape comes back to the page in view."""
        if not is_step:
            self._open.clear()
        if not self._open:
            self.is_of_list = wanted.subject is not None
        self._reader.visit(wanted, is_step)
        self._open.append(_Visit(self._reader.depth, self.came_from, back))
        self.came_from = (is_step and self.came_from) or came_from

    def step_back(self, leave: Callable[[str], object]) -> None:
        """If the reader has no page to go back to, `leave` is given the tab to show."""
        visit = self._open.pop() if self._open and self._reader.depth <= self._open[-1].depth else None
        if not self._reader.step_back():
            leave(self.came_from or "sessions")
        elif visit:
            self.came_from = visit.came_from
        if visit and visit.back:
            visit.back()

    def forget_dialogs(self) -> None:
        self._open.clear()

    def end(self) -> None:
        self.came_from = ""
        self._open.clear()
