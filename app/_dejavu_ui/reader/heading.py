"""The lines above a transcript: which session it is, and the state of the reading."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from _dejavu_ui.features import browser_of
from _dejavu_ui.lines import (
    Piece,
    cells,
    clipped,
    joined,
    spread,
)
from _dejavu_ui.literal import clean_line, counted
from _dejavu_ui.sessions.labels import badges, pin, title_of
from _dejavu_ui.sessions.welcome import shown_path
from dejavu._browse.periods import seconds_of

if TYPE_CHECKING:
    from _dejavu_ui.inks import Inks
    from _dejavu_ui.reader.sheet import Sheet
    from _dejavu_ui.reader.view import Reader

HEADING_LINES = 3


def heading_lines(view: Reader, width: int) -> list[list[Piece]]:
    inks, session = view.inks, view.session
    if not session:
        return []
    title = [*[("↳ ", inks.faint)] * session.subagent, *pin(view.marks, inks)]
    title.append((title_of(session, view.marks), inks.key if view.has_focus else inks.strong))
    began = seconds_of(session.started)
    day = datetime.fromtimestamp(began) if began else None
    facts = [
        (session.source, inks.source(session.source)),
        (shown_path(session.cwd, browser_of(view).env), inks.muted),
        (clean_line(session.branch), inks.muted),
        *badges(session, view.marks, inks),
        (counted(session.prompts, "prompt") if session.prompts else "", inks.faint),
    ]
    state = joined(_state(view.sheet, inks), inks.faint) if view.sheet else []
    state = clipped([(" ", None), *state] if state else [], width)
    return [
        spread(title, [(f"{day:%b} {day.day}, {day.year}" if day else "", inks.faint)], width),
        clipped(joined(facts, inks.faint), width),
        [("─" * (width - cells(state)), inks.rule), *state],
    ]


def _state(sheet: Sheet, inks: Inks) -> list[Piece]:
    reading, shown = sheet.reading, sheet.layout.shown
    count = len(reading.matches)
    matches = f"match {sheet.match_number:,} of {count:,}" if sheet.match_number else counted(count, "match", "matches")
    return [
        ("abandoned branch" * reading.is_abandoned, inks.warning),
        (f"{counted(reading.session.broken, 'broken record')}" if reading.session.broken else "", inks.warning),
        ("tools hidden" * (not shown.tools), inks.faint),
        ("thinking shown" * shown.thinking, inks.faint),
        (f"{len(sheet.marked):,} marked" if sheet.marked else "", inks.error),
        (matches if reading.sought.terms else "", inks.muted),
    ]
