"""Searching inside the session that is being read."""

from collections.abc import Callable

from textual.events import Key
from textual.widget import Widget

from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.reader.wanted import Wanted
from _dejavu_ui.sessions.query_box import LineInput, PromptSign
from dejavu._features.browser.excerpts import Sought
from dejavu._index.blocks import CHANNELS


class _FindBox(LineInput):
    def __init__(self, edited: Callable[[str], None], ended: Callable[[bool], None]) -> None:
        """`ended` is told whether the search is kept."""
        super().__init__("Find in this session, tools included", edited)
        self._ended = ended

    async def on_key(self, event: Key) -> None:
        if event.key in ("enter", "escape"):
            event.stop()
            self._ended(event.key == "enter")


class Finding:
    def __init__(
        self,
        pane: Widget,
        view: Widget,
        load: Callable[[Wanted, Callable[[Sheet], object]], object],
        present: Callable[[Sheet], object],
    ) -> None:
        """`load` reads a sheet and shows it, after its second argument has seen it. `present` shows one at hand."""
        self._pane = pane
        self._view = view
        self._load = load
        self._present = present
        self._box: _FindBox | None = None
        #: The sheet that cancelling brings back.
        self._before: Sheet | None = None

    @property
    def is_open(self) -> bool:
        return self._box is not None

    def open(self, sheet: Sheet) -> None:
        if not self._box:
            self._before, self._box = sheet, _FindBox(self._find, self.end)
            self._pane.mount(Widget(PromptSign("/"), self._box, classes="input-line"))
            self._pane.screen.set_focus(self._box, scroll_visible=False)

    def _find(self, text: str) -> None:
        if not (before := self._before):
            return
        if not text.strip():
            self._present(before)
            return

        def go_to_first(sheet: Sheet) -> None:
            sheet.take_place_of(before)
            if matches := sheet.reading.matches:
                sheet.go_to_match(next((at for at in matches if at >= sheet.cursor), matches[0]))

        old = before.reading
        wanted = Wanted(old.session, Sought((text,), CHANNELS), old.position, None, old.transcript, keeps_place=True)
        self._load(wanted, go_to_first)

    def end(self, is_kept: bool) -> None:
        before = self._before
        self._pane.screen.set_focus(self._view)
        self.close()
        if before and not is_kept:
            self._present(before)

    def close(self) -> None:
        if self._box:
            self._pane.remove_children(".input-line")
        self._box = self._before = None

    def follow_focus(self) -> None:
        if self._pane.screen.focused not in (self._box, None):
            self.close()
