"""Going back to before a prompt, in a copy of the session."""

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import confirm
from _dejavu_ui.reader.pane import ReaderPane
from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.reader.wanted import Wanted
from _dejavu_ui.sessions.leaving import start_fork
from dejavu._base.errors import DejavuError
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._sources import SOURCES

_QUOTED_CHARS = 200


def offer(pane: ReaderPane) -> None:
    """From an overview, the transcript opens at the line's event first."""
    if sheet := pane.sheet:
        _ask(pane, sheet)
    elif (page := pane.page) and page.item.event is not None:
        pane.go_into(Wanted(page.session, event=page.item.event), lambda opened: _ask(pane, opened))
    else:
        raise DejavuError("put the cursor on a prompt first")


def _ask(pane: ReaderPane, sheet: Sheet) -> None:
    browser = browser_of(pane)
    session = sheet.session
    prompts = [at for at in sheet.reading.prompts if at <= sheet.cursor]
    if obstacle := _obstacle(sheet, prompts):
        browser.complain(obstacle)
        return
    prompt = sheet.reading.passages[prompts[-1]].event
    question = (
        f"#{prompt.index}  {shorten(one_line(prompt.text), _QUOTED_CHARS)}\n\n"
        f"Open a copy in {SOURCES[session.source].title} that ends just before this prompt? "
        "The original stays as it is. Your files are not rolled back."
    )
    confirm(browser, "Fork", question, "Fork", lambda: start_fork(browser, session, prompt.index))


def _obstacle(sheet: Sheet, prompts: list[int]) -> str:
    from dejavu._sources.copying import COPIERS

    session = sheet.session
    if session.source not in COPIERS or session.subagent or session.store.status:
        return "this session cannot be forked, but it can be continued in another agent"
    if sheet.reading.is_abandoned:
        return "an abandoned branch cannot be forked"
    if not prompts:
        return "there is no prompt at or above the cursor"
    if not any(passage.event.is_speech for passage in sheet.reading.passages[: prompts[-1]]) and not sheet.reading.file:
        return "a fork ends before the prompt at the cursor, and this is the first: go to a later one"
    return ""
