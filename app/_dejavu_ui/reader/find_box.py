"""The line in which the user searches inside a session."""

from collections.abc import Callable

from textual.events import Key

from _dejavu_ui.sessions.query_box import LineInput


class FindBox(LineInput):
    def __init__(self, edited: Callable[[str], None], ended: Callable[[bool], None]) -> None:
        """`ended` is told whether the search is kept."""
        super().__init__("Find in this session, tools included", edited)
        self._ended = ended

    async def on_key(self, event: Key) -> None:
        if event.key in ("enter", "escape"):
            event.stop()
            self._ended(event.key == "enter")
