"""Keys can outrun the search and the reader. Their actions wait, so as to act on what the user meant."""

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser

_NEED_ROWS = ("search.read", "search.next", "search.complete")


class EarlyKeys:
    def __init__(self) -> None:
        self._waiting: list[Action[Browser]] = []

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def holds_back(self, action: Action[Browser], awaits_rows: bool, awaits_text: bool) -> bool:
        needs_rows = action.scope is ActionScope.SESSION or action.id in _NEED_ROWS
        is_reading = action.scope is ActionScope.READER and action.id != "reader.leave"
        needs_text = is_reading or action.id == "session.overview"
        must_wait = (needs_rows and awaits_rows) or (needs_text and awaits_text)
        if must_wait:
            self._waiting.append(action)
        return must_wait

    def clear(self) -> None:
        self._waiting.clear()

    def run(self, browser: Browser) -> None:
        """Those that must still wait come back here."""
        actions, self._waiting = self._waiting, []
        for action in actions:
            if action.scope is not ActionScope.SESSION or browser.offers(action.scope):
                browser.perform(action)
