"""Going on with a session: its command on the clipboard, or its agent in this terminal."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from _dejavu_ui.browser import Browser
from _dejavu_ui.dialogs import Choose, confirm
from _dejavu_ui.literal import literal, literal_line
from _dejavu_ui.sessions.leaving import start, start_carried, start_fork
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.programs import find_program
from dejavu._features.browser.lost_folder import launch_here
from dejavu._sessions.resume import editor_launch
from dejavu._sessions.way_back import WayBack
from dejavu._sources import SOURCES

if TYPE_CHECKING:
    from textual.content import Content

    _Choices = list[tuple[Content, Callable[[], object]]]


def _session(browser: Browser) -> Session:
    assert browser.selection
    return browser.selection.session


def _why_not_resumed(session: Session, way: WayBack) -> str:
    agent = SOURCES[session.source].title
    if way.running:
        return f"{agent} has this session open (process {way.running['pid']})."
    return f"Its folder {session.cwd} is gone, and {agent} resumes it only there."


def copy(browser: Browser) -> None:
    session = _session(browser)
    way = WayBack(browser.env, session)
    if way.kind == "resume":
        browser.show_command(way.launch.line, way.launch.folder_problem)
    elif way.kind == "attach":
        browser.show_command(way.launch.line, f"{_why_not_resumed(session, way)} This goes to its tmux pane.")
    else:
        browser.show_command(way.fork_command, f"{_why_not_resumed(session, way)} This continues in a copy.")


def copy_slash_command(browser: Browser) -> None:
    session = _session(browser)
    way = WayBack(browser.env, session)
    if not (command := way.plain.slash_command):
        raise DejavuError("this agent has no command that resumes a session from inside another")
    if way.running and not way.running["shared"]:
        raise DejavuError(f"{_why_not_resumed(session, way)} Go on there, or in a copy: {way.fork_command}")
    browser.show_command(command)


def copy_path(browser: Browser) -> None:
    browser.copy(_session(browser).locator)


def resume(browser: Browser) -> None:
    session = _session(browser)
    if editor_launch(browser.env, session):
        hand_over(browser)
        return
    way = WayBack(browser.env, session)
    if here := launch_here(browser.env, session, way):
        question = f"Its folder is gone:\n{session.cwd}\n\nResume it here instead?\n{here.folder}"
        confirm(browser, "Resume", question, "Resume", partial(start, browser, here))
    elif way.kind == "resume":
        start(browser, way.launch)
    else:
        _offer_other_ways(browser, session, way)


def _offer_other_ways(browser: Browser, session: Session, way: WayBack) -> None:
    from dejavu._sources.copying import COPIERS

    fork = partial(start_fork, browser, session)
    if way.kind == "attach":
        choices: _Choices = [(literal("Go to its tmux pane"), partial(_go_to_pane, browser, way))]
        if session.source in COPIERS:
            choices.append((literal("Continue here, in a copy"), fork))
        _choose(browser, "This session is running", choices)
    elif session.source in COPIERS:
        question = f"{_why_not_resumed(session, way)}\n\nContinue in a copy, in {way.folder}?"
        confirm(browser, "Resume", question, "Fork", fork)
    else:
        raise DejavuError(way.launch.obstacle)


def _go_to_pane(browser: Browser, way: WayBack) -> None:
    from dejavu._features.browser.panes import can_switch, switch

    if can_switch(way):
        browser.in_background(lambda: switch(browser.env, way))
    else:
        start(browser, way.launch)


def hand_over(browser: Browser) -> None:
    """In one that is installed. A chat of an editor can also be opened there."""
    from dejavu._features.handoff import brief
    from dejavu._sources.copying import COPIERS

    env = browser.env
    session = _session(browser)

    def start_briefed(agent: str) -> None:
        browser.in_background(lambda: brief.hand_over(env, session, agent, brief.BRIEF_CHARS), partial(start, browser))

    choices: _Choices = []
    if editor := editor_launch(env, session):
        choices.append((literal_line(f"Open its folder: {editor.command}"), partial(start, browser, editor)))
    agents = [source for source in SOURCES.values() if source.start_command]
    for source in (source for source in agents if find_program(env, source.start_command[0])):
        choices.append((literal(f"{source.title}, from a brief"), partial(start_briefed, source.name)))
        if source.name in COPIERS:
            carry = partial(start_carried, browser, session, source.name)
            choices.append((literal(f"{source.title}, with the whole conversation"), carry))
    if not choices:
        raise DejavuError(f"none of these agents is on the PATH: {', '.join(source.title for source in agents)}")
    _choose(browser, "Continue in", choices)


def _choose(browser: Browser, heading: str, choices: _Choices) -> None:
    browser.push_screen(Choose(heading, choices), lambda chosen: chosen() if chosen else None)
