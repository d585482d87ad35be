"""Handing the terminal to an agent, on a session or on a new copy of one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from _dejavu_ui.browser import Browser
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._sessions.resume import Launch

if TYPE_CHECKING:
    from dejavu._features.handoff.results import CopyCard


def start(browser: Browser, launch: Launch) -> None:
    if browser.is_demo:
        browser.say(f"The demo's sessions are invented. With one of yours, this would run:\n{launch.line}", seconds=12)
        return
    try:
        launch.check()
    except DejavuError as error:
        browser.complain(str(error))
    else:
        browser.exit(launch.start)


def start_fork(browser: Browser, session: Session, from_event: int | None = None) -> None:
    from dejavu._features.handoff.copy import fork_session

    _start_copy(browser, lambda: fork_session(browser.env, session, from_event))


def start_carried(browser: Browser, session: Session, agent: str) -> None:
    from dejavu._features.handoff.copy import carry_session

    _start_copy(browser, lambda: carry_session(browser.env, session, agent))


def _start_copy(browser: Browser, make: Callable[[], CopyCard]) -> None:
    from dejavu._features.handoff.copy import launch_of_copy

    def failed(reason: str) -> None:
        browser.clear_notifications()
        browser.complain(reason)

    def made(launch: Launch) -> None:
        browser.clear_notifications()
        if warnings := browser.env.warnings:  # They would be gone with the screen, unread.
            browser.show_command(launch.line, "; ".join(warnings))
            warnings.clear()
            browser.reload()
        else:
            start(browser, launch)

    if browser.is_demo:
        browser.say("The demo's sessions are invented. With one of yours, this would open a copy of it.", seconds=12)
    else:
        browser.say("Making the copy…")
        browser.in_background(lambda: launch_of_copy(browser.env, make()), made, failed)
