"""Saving a version byte for byte. No file is replaced without asking."""

from functools import partial

from _dejavu_ui.browser import Browser
from _dejavu_ui.dialogs import ask_where
from dejavu._base.paths import with_tilde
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
    advice = "It is saved byte for byte, so credentials are not masked."
    ask_where(browser, "Save this version", with_tilde(place, env.home), advice, partial(save, env, content))
