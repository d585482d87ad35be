"""Getting about in a long session: to its prompts, failures and edits, and up from a subagent."""

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Choose
from _dejavu_ui.labels import time_label
from _dejavu_ui.literal import literal, literal_line
from _dejavu_ui.reader.pane import ReaderPane
from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.reader.story_page import StoryPage
from _dejavu_ui.reader.wanted import Wanted
from _dejavu_ui.sessions.snippets import without_markdown
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._features.browser.periods import seconds_of
from dejavu._features.overview.overview import overview
from dejavu._features.overview.results import Overview, Step, Turn
from dejavu._features.overview.sections import dearest, price

_GIST_CHARS = 300


def _jump(pane: ReaderPane, sheet: Sheet, stops: list[int], way: int, noun: str) -> None:
    if not sheet.go_to_next(stops, way):
        browser_of(pane).say(f"This session has no {noun}")


def to_prompt(pane: ReaderPane, way: int) -> None:
    pane.change(lambda sheet: _jump(pane, sheet, sheet.reading.prompts, way, "prompt"))


def to_edit(pane: ReaderPane, way: int) -> None:
    pane.change(lambda sheet: _jump(pane, sheet, sheet.reading.edits, way, "edit"))


def to_failure(pane: ReaderPane, way: int) -> None:
    """Those of the overview. An agent also marks refusals as errors, and misses what a pipe hid."""
    browser = browser_of(pane)
    if not (selection := pane.selection):
        return

    def work() -> Overview:
        return overview(browser.env, selection.session)

    def jump(sheet: Sheet, overview: Overview) -> None:
        if sheet.session.locator == selection.session.locator:
            sheet.reading.failed_calls = frozenset(failure["event"] for failure in overview["failures"])
            sheet.layout.forget_drawings()
            _jump(pane, sheet, sheet.reading.failures, way, "failure")

    if pane.sheet and pane.sheet.reading.failed_calls:
        pane.change(lambda sheet: _jump(pane, sheet, sheet.reading.failures, way, "failure"))
    else:
        browser.in_background(work, lambda found: pane.change(lambda sheet: jump(sheet, found)), group="failures")


def to_dearest(pane: ReaderPane) -> None:
    browser = browser_of(pane)
    if not (selection := pane.selection):
        return

    def go(session: Session, prompt: Turn | Step | None) -> None:
        if not prompt:
            browser.say("No tokens were recorded here")
        elif pane.selection and pane.selection.session.locator == selection.session.locator:
            pane.go_into(Wanted(session, event=prompt["event"]))
            browser.say(f"The dearest prompt: {price(prompt)}", seconds=3)

    if isinstance(page := pane.page, StoryPage):
        step = dearest(page.story["steps"])
        go(page.sessions[step["session"] if step else 0], step)
    else:
        session = selection.session
        browser.in_background(
            lambda: overview(browser.env, session), lambda found: go(session, dearest(found["turns"])), group="dearest"
        )


def show_outline(pane: ReaderPane) -> None:
    browser = browser_of(pane)

    def offer(sheet: Sheet) -> None:
        choices = []
        for at in sheet.reading.prompts:
            event = sheet.reading.passages[at].event
            time = literal(time_label(seconds_of(event.timestamp), browser.env.clock()) + "  ", "$foreground 60%")
            choices.append((time + literal_line(without_markdown(event.text[:_GIST_CHARS])), at))
        browser.push_screen(Choose("Prompts", choices), go)

    def go(at: int | None) -> None:
        if at is not None:
            pane.change(lambda sheet: sheet.go_to(at))

    pane.change(offer)


def to_parent(pane: ReaderPane) -> None:
    """At the call that started the subagent."""
    if not (selection := pane.selection):
        return
    subagent = selection.session
    entry = pane.catalog.by_locator.get(subagent.locator)
    parent = pane.catalog.parents.get(entry) if entry else None
    if not parent:
        raise DejavuError("its parent is not in the history" if subagent.subagent else "this session is no subagent")

    def go_to_call(sheet: Sheet) -> None:
        if (at := sheet.reading.at_subagent(subagent)) is not None:
            sheet.go_to(at)

    pane.go_into(Wanted(parent.session), go_to_call)
