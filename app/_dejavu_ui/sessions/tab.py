"""The Sessions tab."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from textual.widget import Widget
from textual.widgets import Input

from _dejavu_ui.actions import Action, Scope
from _dejavu_ui.features import browser_of
from _dejavu_ui.selection import Selection
from dejavu._reading.locate import locate
from dejavu._reading.transcript import load_transcript

if TYPE_CHECKING:
    from textual.app import ComposeResult

    from dejavu._session import Session


def _mark(tab: SessionsTab) -> None:
    if (it := tab.selection) and it.event:
        tab.selection = Selection(it.session, it.event, (*it.marked, it.event))


class SessionsTab(Widget, can_focus=True):
    ACTIONS: ClassVar[tuple[Action, ...]] = (
        Action("reader.mark", "mark", "Mark the event", lambda it: _mark(it.sessions), "x", Scope.READER),
    )

    def __init__(self, query: str) -> None:
        super().__init__()
        self.box, self._query = Input(compact=True), query
        self.selection: Selection | None = None

    def compose(self) -> ComposeResult:
        yield self.box

    def on_mount(self) -> None:
        self.box.value = self._query
        self.take_focus()

    def take_focus(self) -> None:
        (self if self.selection else self.box).focus()

    def offers(self, scope: Scope, by_key: bool) -> bool:
        return scope is Scope.SESSIONS or (scope in (Scope.SESSION, Scope.READER) and self.selection is not None)

    def search(self, query: str) -> None:
        self.box.value = query

    def visit(self, session: Session | str, event: int | None, came_from: str) -> None:
        located = locate(browser_of(self).env, session) if isinstance(session, str) else None
        transcript = load_transcript(located.session if located else session)  # type: ignore[arg-type]
        self.selection = Selection(transcript.session, transcript.events[event or (located and located.event) or 0])
        self.take_focus()
