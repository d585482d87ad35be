"""Exporting the selected session to a file."""

import os
import re
from functools import partial

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from _dejavu_ui.dialogs import Ask, ask_where
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session

_ID_CHARS = 13


def _ask(browser: Browser) -> None:
    env = browser.env
    session, *others = browser.chosen_sessions
    if others:
        _ask_for_folder(browser, [session, *others])
        return

    masking = "Detected credentials are masked." if env.redactor.is_on else "Credentials are NOT masked."
    explanation = f"A file in {env.cwd}, or a path. End it in .html, .md or .json. {masking}"
    ask_where(browser, "Export", f"{_name_of(session)}.html", explanation, partial(_write, browser, session))


def _name_of(session: Session) -> str:
    """Not from the title, which can hold a credential."""
    return re.sub(r"[^\w-]", "-", f"{session.source}-{session.id[:_ID_CHARS]}")


def _ask_for_folder(browser: Browser, sessions: list[Session]) -> None:
    env = browser.env

    def work(pattern: str) -> str:
        from dejavu._features.export import export, format_of, save

        if not (form := format_of(pattern)) or "*" not in os.path.basename(pattern):
            raise DejavuError(f"{pattern} must end in *.html, *.md or *.json")
        folder = os.path.dirname(env.expand(pattern))
        os.makedirs(folder, exist_ok=True)
        for number, session in enumerate(sessions, 1):
            name = os.path.basename(pattern).replace("*", f"{number}-{_name_of(session)}")
            save(env, session, export(env, session, form)[1], os.path.join(folder, name), False)
        return folder

    def start(pattern: str | None) -> None:
        if pattern and pattern.strip():
            browser.in_background(
                lambda: work(pattern.strip()), lambda folder: browser.say(folder, "Exported", seconds=12)
            )

    explanation = f"Files below {env.cwd}. Each session's name takes the place of the *. No file is replaced."
    browser.push_screen(Ask(f"Export {len(sessions)} sessions", "sessions/*.html", explanation), start)


def _write(browser: Browser, session: Session, path: str, overwrite: bool) -> None:
    def work() -> str:
        from dejavu._features.export import export, format_of, save

        if not (form := format_of(path)):
            raise DejavuError(f"{path} must end in .html, .md or .json")
        return save(browser.env, session, export(browser.env, session, form)[1], path, overwrite)

    browser.in_background(work, lambda saved: browser.say(saved, "Exported", seconds=12))


FEATURE = Feature(actions=(Action("session.export", "export", "Export it to a file", _ask, "e", ActionScope.SESSION),))
