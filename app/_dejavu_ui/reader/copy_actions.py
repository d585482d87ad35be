"""Copying what the reader's cursor is on."""

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Choose
from _dejavu_ui.literal import literal, literal_line
from _dejavu_ui.reader.copying import code_blocks, event_text, output_text
from _dejavu_ui.reader.pane import ReaderPane
from _dejavu_ui.reader.view import copy_text
from dejavu._base.errors import DejavuError
from dejavu._base.text.amounts import plural


def copy_event(pane: ReaderPane) -> None:
    if sheet := pane.sheet:
        text = event_text(sheet.passage)
        number = sheet.passage.event.index
        browser_of(pane).copy(text, f"Event #{number}" if number >= 0 else plural(len(text), "character"))


def copy_output(pane: ReaderPane) -> None:
    if not (text := output_text(pane.sheet.passage) if pane.sheet else ""):
        raise DejavuError("there is no tool output under the cursor")
    copy_text(pane.view, text)


def copy_code(pane: ReaderPane) -> None:
    blocks = code_blocks(pane.sheet.passage) if pane.sheet else []
    if not blocks:
        raise DejavuError("there is no code under the cursor")
    if len(blocks) == 1:
        copy_text(pane.view, blocks[0].code)
        return
    choices = [
        (literal_line(language or "text", "$foreground 60%") + literal("  ") + literal_line(code), code)
        for language, code in blocks
    ]
    browser_of(pane).push_screen(
        Choose("Copy code", choices), lambda code: copy_text(pane.view, code) if code else None
    )


def copy_address(pane: ReaderPane) -> None:
    if selection := pane.selection:
        session = selection.session
        number = selection.event.index if selection.event else -1
        fragment = f"#event-{number}" if number >= 0 else ""
        browser_of(pane).copy(session.address + fragment if session.address else session.locator)
