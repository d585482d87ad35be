"""Leaving the browser with a session: its command on the clipboard, or its agent in this terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dejavu._base.errors import DejavuError

if TYPE_CHECKING:
    from _dejavu_ui.browser import Browser
    from dejavu._sessions.resume import Launch


def _launch(browser: Browser) -> Launch:
    from dejavu._sessions.resume import require_launch

    assert browser.selection
    return require_launch(browser.env, browser.selection.session)


def copy(browser: Browser) -> None:
    launch = _launch(browser)
    browser.copy(launch.line)
    if launch.folder_problem:
        browser.say(launch.folder_problem, severity="warning", seconds=12)


def copy_slash_command(browser: Browser) -> None:
    if not (command := _launch(browser).slash_command):
        raise DejavuError("this agent has no command that resumes a session from inside another")
    browser.copy(command)


def copy_path(browser: Browser) -> None:
    assert browser.selection
    browser.copy(browser.selection.session.locator)


def resume(browser: Browser) -> None:
    launch = _launch(browser)
    if browser.is_demo:
        browser.say(f"The demo's sessions are invented. With one of yours, this would run:\n{launch.line}", seconds=12)
        return
    launch.check()
    browser.exit(launch.start)
