"""Turning what the user wants to read into a sheet. All of it runs off the screen's thread."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from _dejavu_ui.reader.sheet import Sheet
from dejavu._browse.passages import AbandonedLoadError, Reading, load_unless
from dejavu._errors import DejavuError
from dejavu._reading.locate import locate

if TYPE_CHECKING:
    from _dejavu_ui.inks import Inks
    from _dejavu_ui.reader.pane import Wanted
    from _dejavu_ui.reader.shown import Shown
    from dejavu._environment import Environment


class Look(NamedTuple):
    inks: Inks
    size: tuple[int, int]
    shown: Shown


def load_sheet(env: Environment, wanted: Wanted, look: Look, is_unwanted: Callable[[], bool]) -> Sheet | None:
    """With its first screen drawn already. None if it is no longer wanted."""
    session, event = wanted.session, wanted.event
    if isinstance(session, str):
        located = locate(env, session)
        session, event = located.session, located.event if event is None else event
    try:
        transcript = wanted.transcript or load_unless(session, is_unwanted)
    except AbandonedLoadError:
        return None
    reading = Reading(transcript, wanted.sought, wanted.position)
    if not reading.passages:
        raise DejavuError(transcript.session.problem or "This session has no messages.")
    if is_unwanted():
        return None
    sheet = Sheet(reading, *look)
    if event is not None:
        sheet.go_to(reading.at_event(event))
    elif not wanted.keeps_place and (match := reading.best_match()) is not None:
        sheet.go_to_match(match)
    sheet.in_view()
    return sheet
