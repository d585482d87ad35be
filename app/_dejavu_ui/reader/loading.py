"""Turning what the user wants to read into a sheet. All of it runs off the screen's thread."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from _dejavu_ui.reader.sheet import Sheet
from dejavu._base.errors import DejavuError
from dejavu._features.browser.passages import Reading, load_checking
from dejavu._sessions.locate import locate

if TYPE_CHECKING:
    from _dejavu_ui.reader.look import Look
    from _dejavu_ui.reader.wanted import Wanted
    from dejavu._base.environment import Environment


class _AbandonedError(Exception):
    pass


def load_sheet(env: Environment, wanted: Wanted, look: Look, is_unwanted: Callable[[], bool]) -> Sheet | None:
    """With its first screen drawn already. None as soon as it is no longer wanted."""

    def check() -> None:
        if is_unwanted():
            raise _AbandonedError

    try:
        return _load(env, wanted, look, check)
    except _AbandonedError:
        return None


def _load(env: Environment, wanted: Wanted, look: Look, check: Callable[[], None]) -> Sheet:
    session, event = wanted.session, wanted.event
    if isinstance(session, str):
        located = locate(env, session)
        session, event = located.session, located.event if event is None else event
    transcript = wanted.transcript or load_checking(session, check)
    reading = Reading(transcript, wanted.sought, wanted.position)
    if not reading.passages:
        raise DejavuError(transcript.session.problem or "This session has no messages.")
    sheet = Sheet(reading, *look)
    sheet.layout.before_drawing = check
    if event is not None:
        sheet.go_to(reading.at_event(event))
    elif not wanted.keeps_place and (match := reading.best_match()) is not None:
        sheet.go_to_match(match)
    sheet.in_view()
    sheet.layout.before_drawing = lambda: None
    return sheet
