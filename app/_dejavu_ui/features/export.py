"""Exporting the selected session to a file."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from _dejavu_ui.actions import Action, Scope
from _dejavu_ui.browser import Feature
from dejavu._base.errors import DejavuError

if TYPE_CHECKING:
    from _dejavu_ui.browser import Browser
    from dejavu._base.model import Session

_ID_CHARS = 13


def _ask(browser: Browser) -> None:
    from _dejavu_ui.dialogs import Ask, Confirm

    assert browser.selection
    env, session = browser.env, browser.selection.session

    def check(path: str | None) -> None:
        if not (path := (path or "").strip()):
            return
        if os.path.isfile(env.expand(path)):
            question = Confirm("Export", f"{env.expand(path)} exists. Replace it?", "Replace")
            browser.push_screen(question, lambda agreed: _write(browser, session, path, True) if agreed else None)
        else:
            _write(browser, session, path, False)

    # Not from the title, which can hold a credential.
    name = re.sub(r"[^\w-]", "-", f"{session.source}-{session.id[:_ID_CHARS]}")
    explanation = f"A file in {env.cwd}, or a path. End it in .html, .md or .json. Detected credentials are masked."
    browser.push_screen(Ask("Export", f"{name}.html", explanation), check)


def _write(browser: Browser, session: Session, path: str, overwrite: bool) -> None:
    def work() -> str:
        from dejavu._features.export import export, format_of, save

        if not (form := format_of(path)):
            raise DejavuError(f"{path} must end in .html, .md or .json")
        return save(browser.env, session, export(browser.env, session, form)[1], path, overwrite)

    browser.in_background(work, lambda saved: browser.say(saved, "Exported", seconds=12))


FEATURE = Feature(actions=(Action("session.export", "export", "Export it to a file", _ask, "e", Scope.SESSION),))
