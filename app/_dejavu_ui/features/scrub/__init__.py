"""Scrubbing from the browser: marked events or a pattern, always by way of a preview."""

from collections.abc import Sequence

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from _dejavu_ui.dialogs import Ask
from dejavu._base.errors import DejavuError
from dejavu._base.model import Event, Session


def preview(
    browser: Browser, session: Session | None, patterns: Sequence[str] = (), marked: Sequence[Event] = ()
) -> None:
    """Without a session, of all."""
    from _dejavu_ui.features.scrub.dialog import ScrubPreview
    from dejavu._features.scrub.plan import ScrubRequest

    drops = [range(event.index, event.index + 1) for event in marked]
    browser.push_screen(ScrubPreview(ScrubRequest(session, patterns, drops, isolated=True, seen=marked)))


def _scrub(browser: Browser) -> None:
    assert browser.selection
    if not (marked := browser.selection.marked):
        _ask_pattern(browser, browser.selection.session, "To blank whole events instead, mark them with x first.")
    elif any(event.index < 0 for event in marked):
        raise DejavuError("events on an abandoned branch have no number: unmark them, and scrub a pattern instead")
    else:
        preview(browser, browser.selection.session, marked=marked)


def _ask_pattern(browser: Browser, session: Session | None, advice: str = "") -> None:
    heading = "Scrub this session" if session else "Scrub every session"
    explanation = f"Each line that contains this text is removed, in any case. You see a preview first. {advice}"

    def go_on(pattern: str | None) -> None:
        if pattern and pattern.strip():
            preview(browser, session, [pattern])

    browser.push_screen(Ask(heading, "", explanation), go_on)


FEATURE = Feature(
    actions=(
        Action("session.scrub", "scrub", "Scrub the marked events, or a pattern", _scrub, "s", ActionScope.SESSION),
        Action("history.scrub", "", "Scrub a pattern from every session", lambda browser: _ask_pattern(browser, None)),
    )
)
