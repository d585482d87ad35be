"""Exporting the selected session to a file."""

from functools import partial

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from _dejavu_ui.dialogs import Ask, ask_where, masking_note
from dejavu._base.model import Session


def _ask(browser: Browser) -> None:
    from dejavu._features.browser.exporting import export_to, file_stem

    session, *others = browser.chosen_sessions
    if others:
        _ask_for_folder(browser, [session, *others])
        return

    advice = f"End it in .html, .md or .json. {masking_note(browser)}"
    ask_where(
        browser, "Export", f"{file_stem(session)}.html", advice, partial(export_to, browser.env, session), "Exported"
    )


def _ask_for_folder(browser: Browser, sessions: list[Session]) -> None:
    from dejavu._features.browser.exporting import export_each

    env = browser.env

    def start(pattern: str | None) -> None:
        if pattern and pattern.strip():
            browser.in_background(
                lambda: export_each(env, sessions, pattern.strip()),
                lambda folder: browser.say(folder, "Exported", seconds=12),
            )

    explanation = f"Files below {env.cwd}. Each session's name takes the place of the *. No file is replaced."
    browser.push_screen(Ask(f"Export {len(sessions)} sessions", "sessions/*.html", explanation), start)


FEATURE = Feature(actions=(Action("session.export", "export", "Export it to a file", _ask, "e", ActionScope.SESSION),))
