"""A copied command, shown whole above the key bar. Over SSH there is no telling whether the clipboard took it."""

from rich.cells import chop_cells
from textual.app import SuspendNotSupported
from textual.strip import Strip

from _dejavu_ui.browser import browser_of
from _dejavu_ui.lines import LineView, Piece, strip, wrapped
from _dejavu_ui.literal import clean_line, clean_text
from dejavu._services.clipboard import copy_natively


class CommandBar(LineView):
    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self.command = ""
        self._warning = ""
        self._is_certain = False
        #: The command that was in view when the latest key came.
        self._before_key = ""

    def note_key(self) -> None:
        self._before_key = self.command
        self.command = ""
        if self.display:
            self.display = False

    def offer(self, command: str, warning: str = "") -> None:
        """Asked twice in a row, it shows the command outside the browser, where the terminal wraps it as one line."""
        browser = browser_of(self)
        if command == self._before_key and self._show_in_terminal(command):
            return
        self.command = command
        self._is_certain = False
        self._warning = warning
        self.styles.height = 1 + len(self._rows(browser.size.width))
        self.display = True
        self.redraw()
        browser.clear_notifications()
        browser.copy_to_clipboard(command.encode("utf-8", "replace").decode())
        browser.in_background(lambda: copy_natively(browser.env, command), self._note_copied)

    def _note_copied(self, is_certain: bool) -> None:
        self._is_certain = is_certain
        self.redraw()

    def _show_in_terminal(self, command: str) -> bool:
        try:
            with self.app.suspend():
                input(f"\n{clean_text(command)}\n\nPress Enter to go back. ")
        except (SuspendNotSupported, EOFError):
            return False
        return True

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        title = "Copied" if self._is_certain else "Sent to the terminal's clipboard"
        note = " · press again to select it as one line "
        heading: list[Piece] = [
            ("─ ", palette.rule),
            (title, palette.success),
            (note, palette.muted),
            ("─" * width, palette.rule),
        ]
        return [strip(row, width, palette.page) for row in (heading, *self._rows(width))]

    def _rows(self, width: int) -> list[list[Piece]]:
        """The warning is shown here, since a notice would cover the command."""
        rows: list[list[Piece]] = [
            [(text, self.palette.strong)] for text in chop_cells(clean_text(self.command), width)
        ]
        if self._warning:
            rows += wrapped([(clean_line(self._warning), self.palette.warning)], width)
        return rows
