"""Leaving the browser with a session: its command on the clipboard, or its agent in this terminal."""

from _dejavu_ui.browser import Browser
from _dejavu_ui.dialogs import Choose
from _dejavu_ui.literal import literal, literal_line
from dejavu._base.errors import DejavuError
from dejavu._base.programs import find_program
from dejavu._sessions.resume import Launch, editor_launch, require_launch
from dejavu._sources import SOURCES


def _launch(browser: Browser) -> Launch:
    assert browser.selection
    return require_launch(browser.env, browser.selection.session)


def copy(browser: Browser) -> None:
    launch = _launch(browser)
    browser.show_command(launch.line, launch.folder_problem or "")


def copy_slash_command(browser: Browser) -> None:
    if not (command := _launch(browser).slash_command):
        raise DejavuError("this agent has no command that resumes a session from inside another")
    browser.show_command(command)


def copy_path(browser: Browser) -> None:
    assert browser.selection
    browser.copy(browser.selection.session.locator)


def resume(browser: Browser) -> None:
    assert browser.selection
    if editor_launch(browser.env, browser.selection.session):
        hand_over(browser)
    else:
        _start(browser, _launch(browser))


def hand_over(browser: Browser) -> None:
    """In one that is installed. A chat of an editor can also be opened there."""
    from dejavu._features.handoff import brief

    assert browser.selection
    env = browser.env
    session = browser.selection.session
    editor = editor_launch(env, session)

    def go_on(agent: str | None) -> None:
        if agent in SOURCES:
            browser.in_background(lambda: brief.hand_over(env, session, agent, brief.BRIEF_CHARS), start)
        elif agent and editor:
            start(editor)

    def start(launch: Launch) -> None:
        try:
            _start(browser, launch)
        except DejavuError as error:
            browser.complain(str(error))

    agents = [source for source in SOURCES.values() if source.start_command]
    choices = [(literal(source.title), source.name) for source in agents if find_program(env, source.start_command[0])]
    if editor:
        choices.insert(0, (literal_line(f"Open its folder: {editor.command}"), "editor"))
    if not choices:
        raise DejavuError(f"none of these agents is on the PATH: {', '.join(source.title for source in agents)}")
    browser.push_screen(Choose("Continue in", choices), go_on)


def _start(browser: Browser, launch: Launch) -> None:
    if browser.is_demo:
        browser.say(f"The demo's sessions are invented. With one of yours, this would run:\n{launch.line}", seconds=12)
        return
    launch.check()
    browser.exit(launch.start)
