"""Pinning, tagging and naming the selected session."""

from typing import Any

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from _dejavu_ui.dialogs import Ask
from dejavu._base.model import Session
from dejavu._sessions.marks import change_marks, key_of, marks_of


def _selected(browser: Browser) -> Session:
    assert browser.selection
    return browser.selection.session


def _change(browser: Browser, *sessions: Session, **changes: Any) -> None:
    def work() -> None:
        for session in sessions:
            change_marks(browser.env, key_of(session), **changes)

    browser.in_background(work, lambda _: browser.reload())


def _pin(browser: Browser) -> None:
    session = _selected(browser)
    _change(browser, session, pinned=not marks_of(browser.env, session).pinned)


def _tag(browser: Browser) -> None:
    first, *others = sessions = browser.chosen_sessions
    # Of several, only the tags that they share can be taken away.
    tags = [
        tag
        for tag in marks_of(browser.env, first).tags
        if all(tag in marks_of(browser.env, other).tags for other in others)
    ]

    def save(text: str | None) -> None:
        if text is not None:
            _change(browser, *sessions, remove_tags=tags, add_tags=text.replace(",", " ").split())

    explanation = "Words with spaces between them. Search for one with tag:word."
    browser.push_screen(
        Ask(f"Tags of {len(sessions)} sessions" if others else "Tags", " ".join(tags), explanation, appends=True), save
    )


def _name(browser: Browser) -> None:
    session = _selected(browser)

    def save(name: str | None) -> None:
        if name is not None:
            _change(browser, session, name=name)

    explanation = "It replaces the title in dejavu only. Leave it empty to go back to the agent's."
    browser.push_screen(Ask("Name", marks_of(browser.env, session).name, explanation), save)


FEATURE = Feature(
    actions=(
        Action("session.pin", "pin", "Pin it, or unpin it", _pin, "p", ActionScope.SESSION),
        Action("session.tag", "tag", "Edit its tags", _tag, "#", ActionScope.SESSION),
        Action("session.name", "name", "Give it a name", _name, "m", ActionScope.SESSION),
    )
)
