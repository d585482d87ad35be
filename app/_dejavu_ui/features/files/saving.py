"""Saving a version byte for byte. No file is replaced without asking."""

import os

from _dejavu_ui.browser import Browser
from _dejavu_ui.dialogs import Ask, Confirm
from dejavu._base.paths import is_local, with_tilde
from dejavu._features.recover.printing import save
from dejavu._features.recover.versions import KeptVersion


def offer_to_save(browser: Browser, version: KeptVersion, place: str) -> None:
    env = browser.env
    content = version.content()
    if content is None:
        why = version.about.get("missing", "")
        browser.say(
            f"This version has no whole text to save: {why}. Choose one that shows its lines", severity="warning"
        )
        return

    def write(path: str, overwrite: bool) -> None:
        browser.in_background(
            lambda: save(env, content, path, overwrite), lambda saved: browser.say(saved, "Saved", seconds=12)
        )

    def check(path: str | None) -> None:
        if not (path := (path or "").strip()):
            return
        whole = env.expand(path)
        if not (is_local(whole) and os.path.isfile(whole)):
            write(path, False)
            return
        link = f", as a link to {os.path.realpath(whole)}" if os.path.islink(whole) else ""
        question = Confirm("Save", f"{whole} exists{link}. Replace it? What it holds now will be lost.", "Replace")
        browser.push_screen(question, lambda agreed: write(path, True) if agreed else None)

    explanation = f"A file in {env.cwd}, or a path. It is saved byte for byte, so credentials are not masked."
    browser.push_screen(Ask("Save this version", with_tilde(place, env.home), explanation), check)
