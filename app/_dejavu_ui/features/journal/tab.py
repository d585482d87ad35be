"""The note, rendered, and the keys that turn its pages."""

from datetime import date, timedelta
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.events import Key

from _dejavu_ui.browser import browser_of
from _dejavu_ui.lines import Piece, wrapped
from _dejavu_ui.literal import clean_line, clean_text
from _dejavu_ui.reader.prose import prose_lines
from _dejavu_ui.scrolling import ScrolledLines
from dejavu._features.browser.journal_pages import JournalPage, journal_page
from dejavu._features.overview.journal import DAYS
from dejavu._features.overview.wording import day_name

#: Longer lines are hard to read.
_MOST_CELLS = 110
_MARGIN = "  "


class JournalTab(ScrolledLines, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,ctrl+y", "copy", "copy", tooltip="Copy the note as Markdown", id="journal.copy"),
        Binding(
            "left", "turn(-1)", "earlier/later", key_display="←→", tooltip="Earlier or later", id="journal.earlier"
        ),
        Binding("right", "turn(1)", "later", tooltip="Later", show=False, id="journal.later"),
        Binding("d", "span", "day/week", tooltip="One day, or seven", id="journal.span"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._days = DAYS
        #: The last day that is wanted; None for today.
        self._last: date | None = None
        self._shown: JournalPage | None = None
        self._message = "Reading the sessions…"

    @property
    def _today(self) -> date:
        return date.fromtimestamp(browser_of(self).env.clock())

    def on_show(self) -> None:
        self.reload()

    def reload(self, skips_back: bool = False) -> None:
        browser = browser_of(self)
        env = browser.fresh_env()
        last, days, skips = self._last or self._today, self._days, skips_back or not self._last
        self._say("Reading the sessions…")
        browser.in_background(lambda: journal_page(env, last, days, skips), self._take, self._say, group="journal")

    def _say(self, message: str) -> None:
        self._shown = None
        self._message = message
        self.show_from_top()

    def _take(self, page: JournalPage) -> None:
        self._shown = page
        self._last = page.last
        self.show_from_top()

    def action_turn(self, way: int) -> None:
        self._last = min(self._today, (self._last or self._today) + timedelta(way * self._days))
        self.reload(skips_back=way < 0)

    def action_span(self) -> None:
        self._days = 1 if self._days == DAYS else DAYS
        self.reload(skips_back=True)

    def action_copy(self) -> None:
        if self._shown and self._shown.note:
            browser_of(self).copy(self._shown.note + "\n", "The note, as Markdown")

    def on_key(self, event: Key) -> None:
        self.steer(event)

    def lines(self, width: int) -> list[list[Piece]]:
        return [[], *([(_MARGIN, None), *line] for line in self._body(min(_MOST_CELLS, width - len(_MARGIN))))]

    def _body(self, width: int) -> list[list[Piece]]:
        palette = self.palette
        page = self._shown
        if not page:
            return wrapped([(clean_line(self._message), palette.muted)], width)
        if not page.note:
            days = " to ".join(dict.fromkeys(day_name(day.isoformat()) for day in (page.first, page.last)))
            advice = "The journal lists what sessions achieved and left open, as a stand-up note."
            return [[(f"No sessions: {days}", palette.strong)], [], *wrapped([(advice, palette.muted)], width)]
        note = clean_text(page.note)
        as_written = (row for line in note.split("\n") for row in wrapped([(line, palette.text)], width))
        return prose_lines(note, width, palette) or list(as_written)
