"""The lines above a transcript: which session it is, and the state of the reading."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.browser import browser_of
from _dejavu_ui.labels import badges, day_label, pin, shown_path, title_of
from _dejavu_ui.lines import (
    LineView,
    Piece,
    cells,
    clipped,
    joined,
    spread,
)
from _dejavu_ui.literal import clean_line
from _dejavu_ui.palette import Palette
from _dejavu_ui.reader.overview_page import OverviewPage
from _dejavu_ui.reader.sheet import Sheet
from _dejavu_ui.sessions.state_labels import status_label
from dejavu._base.model import Session
from dejavu._base.text.amounts import plural
from dejavu._features.browser.periods import seconds_of
from dejavu._features.overview.results import Story
from dejavu._sessions.marks import Marks

if TYPE_CHECKING:
    from dejavu._sources.running import Running

HEADING_LINES = 3


def heading_lines(
    view: LineView,
    session: Session,
    marks: Marks,
    running: Running | None,
    sheet: Sheet | OverviewPage | None,
    width: int,
) -> list[list[Piece]]:
    palette = view.palette
    title: list[Piece] = [("↳ " if session.subagent else "", palette.faint), *pin(marks, palette)]
    title.append((title_of(browser_of(view).env, session, marks), palette.key if view.has_focus else palette.strong))
    day = day_label(seconds_of(session.last_active), browser_of(view).env.clock())
    facts = [
        status_label(running, palette, is_short=False) if running else ("", None),
        (session.source, palette.source(session.source)),
        (shown_path(session.cwd, browser_of(view).env), palette.muted),
        (clean_line(session.branch), palette.muted),
        *badges(session, marks, palette),
        (plural(session.prompts, "prompt") if session.prompts else "", palette.faint),
    ]
    state = joined(_state(sheet, palette), palette.faint) if isinstance(sheet, Sheet) else []
    if sheet and not isinstance(sheet, Sheet):
        state = [("overview", palette.faint)]
    state = clipped([(" ", None), *state] if state else [], width)
    return [
        spread(title, [(day, palette.faint)], width),
        clipped(joined(facts, palette.faint), width),
        [("─" * (width - cells(state)), palette.rule), *state],
    ]


def story_heading(view: LineView, story: Story, width: int) -> list[list[Piece]]:
    from dejavu._features.overview import story_sections

    palette = view.palette
    state = f" overview of {plural(len(story['sessions']), 'session')}"
    return [
        clipped([(clean_line(story["title"]), palette.key if view.has_focus else palette.strong)], width),
        clipped([(clean_line(story_sections.heading_lines(story)[0]), palette.muted)], width),
        [("─" * (width - len(state)), palette.rule), (state, palette.faint)],
    ]


def _state(sheet: Sheet, palette: Palette) -> list[Piece]:
    reading = sheet.reading
    shown = sheet.layout.shown
    count = len(reading.matches)
    matches = f"match {sheet.match_number:,} of {count:,}" if sheet.match_number else plural(count, "match", "matches")
    new = sheet.count_new()
    return [
        (f"↓ {new:,} new" if new else "", palette.warning + palette.bold),
        (clean_line(reading.file and f"edits of {reading.file.rpartition('/')[2]}"), palette.primary),
        ("abandoned branch" if reading.is_abandoned else "", palette.warning),
        (f"{plural(reading.session.broken, 'broken record')}" if reading.session.broken else "", palette.warning),
        ("" if shown.tools else "tools hidden", palette.faint),
        ("thinking shown" if shown.thinking else "", palette.faint),
        (f"{len(sheet.marked):,} marked" if sheet.marked else "", palette.error),
        (matches if reading.sought.terms else "", palette.muted),
    ]
