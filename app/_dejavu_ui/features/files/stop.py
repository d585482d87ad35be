"""The large dialogs that lead to each other and into sessions. Escape goes back one step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Dialog
from _dejavu_ui.literal import clean_line
from _dejavu_ui.rows import RowList
from dejavu._base.environment import Environment

Result = TypeVar("Result")


class Stop(Dialog[None]):
    def __init__(self, heading: str) -> None:
        super().__init__(browser_of(self).env.redactor.text(heading))
        self._has_started = False

    def start(self) -> None:
        """Called when it is first on top."""
        raise NotImplementedError

    def again(self) -> Stop:
        """A new one at the same place. It reads afresh, since masking or the history may have changed meanwhile."""
        raise NotImplementedError

    def on_mount(self) -> None:
        # It fills the screen. Set here, since a widget's own CSS gives way to the app's.
        box = self.query_one(".dialog")
        box.set_styles("width: 100vw; max-width: 100vw; height: 100vh; max-height: 100vh; padding: 0;")

    def on_screen_resume(self) -> None:
        if self.app.screen is self and not self._has_started:
            self._has_started = True
            self.start()

    def load(self, work: Callable[[Environment], Result], then: Callable[[Result], object], rows: RowList[Any]) -> None:
        """A failure takes the place of the rows."""
        browser = browser_of(self)
        env = browser.fresh_env()

        def fail(error: str) -> None:
            rows.show([], 1, ["Nothing to show", clean_line(env.redactor.text(error))])

        browser.in_background(
            lambda: work(env), lambda result: self.is_attached and then(result), fail, group=f"stop-{id(self)}"
        )

    def jump(self, session: str, event: int | None = None) -> None:
        """Closes every dialog to read a session, and brings them back after it."""
        browser = browser_of(self)
        if browser.screen is not self:  # A repeated key.
            return
        stops = [screen.again() for screen in browser.screen_stack if isinstance(screen, Stop)]
        while len(browser.screen_stack) > 1:
            browser.pop_screen()

        def back() -> None:
            while stops:
                browser.push_screen(stops.pop(0))

        browser.open_session(session, event, back=back)
