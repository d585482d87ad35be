"""The draft of a pull request, shown so that it is read before it is copied or saved."""

from functools import partial

from textual.app import ComposeResult
from textual.events import Key

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Dialog, ask_where, masking_note
from _dejavu_ui.lines import Piece, wrapped
from _dejavu_ui.literal import clean_text
from _dejavu_ui.reader.pane import ReaderPane
from _dejavu_ui.reader.story_page import StoryPage
from _dejavu_ui.scrolling import ScrolledLines
from dejavu._base.environment import Environment
from dejavu._features.browser.subjects import Subject, story_of
from dejavu._features.overview.results import Story

#: A wrapped line keeps its last space.
_GAP_CELLS = 1


def offer(pane: ReaderPane) -> None:
    """Of the overview of several that is in view, or else of the one session."""
    browser = browser_of(pane)
    if isinstance(page := pane.page, StoryPage):
        browser.push_screen(DraftDialog(page.story))
    elif selection := pane.selection:
        subject = Subject("", (selection.session,))
        browser.in_background(
            lambda: story_of(browser.env, subject), lambda story: browser.push_screen(DraftDialog(story)), group="draft"
        )


class _DraftLines(ScrolledLines):
    """The Markdown as it will be pasted, with wrapped lines hanging under their item."""

    DEFAULT_CSS = "_DraftLines { height: 1fr; }"

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def lines(self, width: int) -> list[list[Piece]]:
        palette = self.palette
        lines: list[list[Piece]] = []
        for line in clean_text(self._text).split("\n"):
            lead = next((lead for lead in ("- ", "  - ", "> ") if line.startswith(lead)), "")
            ink = palette.key if line.startswith("#") else palette.muted if lead == "  - " else palette.text
            for part in wrapped([(line[len(lead) :], ink)], width - len(lead) - _GAP_CELLS):
                lines.append([(lead, palette.faint), *part])
                lead = " " * len(lead)
        return lines


class DraftDialog(Dialog[None]):
    hint = "↑↓ scroll · ⏎ copy · s save · esc close"

    def __init__(self, story: Story) -> None:
        from dejavu._features.overview.draft import draft

        super().__init__("Draft of a pull request: read it before you share it")
        self.add_class("-wide")
        self._text = draft(story)
        self._histories = [session["path"] for session in story["sessions"]]
        self._lines = _DraftLines(self._text)

    def compose_body(self) -> ComposeResult:
        yield self._lines

    def on_key(self, event: Key) -> None:
        browser = browser_of(self)
        self._lines.steer(event)
        if event.key in ("enter", "y", "c"):
            event.stop()
            self.dismiss()
            browser.copy(self._text, "The draft, as Markdown")
        elif event.key == "s":
            event.stop()
            ask_where(
                browser, "Save the draft", "pull-request.md", masking_note(browser), partial(self._save, browser.env)
            )

    def _save(self, env: Environment, path: str, overwrite: bool) -> str:
        from dejavu._sessions.output import write_private

        return write_private(env, path, self._text, overwrite, *self._histories)
