"""Turning on search by meaning, which the Sessions tab offers when a question's best answer is weak."""

import asyncio
from contextlib import suppress

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from _dejavu_ui.dialogs import confirm
from dejavu._base.text.amounts import plural
from dejavu._features.browser.watching import Progress

_HEADING = "Search by meaning"


def _offer(browser: Browser) -> None:
    from dejavu._features.browser.meaning_offer import MeaningOffer, meaning_offer

    def show(offer: MeaningOffer) -> None:
        if offer.command:
            browser.show_command(offer.command, offer.text)
        else:
            confirm(browser, _HEADING, offer.text, offer.verb, lambda: _embed(browser))

    if browser.embedding:
        browser.say("It is being prepared. You can go on searching", _HEADING)
    else:
        browser.in_background(lambda: meaning_offer(browser.env), show, group="meaning")


def _embed(browser: Browser) -> None:
    loop = asyncio.get_running_loop()
    env = browser.fresh_env()
    env.may_fork = False
    env.max_parallel = 1  # The other cores are for typing.

    def note(what: str, done: int, total: int) -> None:
        with suppress(RuntimeError):  # The app has closed its event loop.
            loop.call_soon_threadsafe(browser.show_embedding, Progress(what, done, total))

    def work() -> int:
        from dejavu._search.embedding import embed_sessions

        env.progress = note
        return embed_sessions(env)["sessions"]

    def fail(reason: str) -> None:
        browser.show_embedding(None)
        browser.complain(reason)

    def finish(sessions: int) -> None:
        browser.show_embedding(None)
        browser.load_meaning()
        browser.say(f"Questions now search {plural(sessions, 'session')} by meaning too", _HEADING)

    browser.show_embedding(Progress("Getting the model", 0, 0))
    browser.say("Embedding in the background. You can go on searching", _HEADING)
    browser.in_background(work, finish, fail)


_HELP = "Search by meaning too: embed the history with a local model"
FEATURE = Feature(actions=(Action("sessions.meaning", "meaning", _HELP, _offer, "ctrl+k", ActionScope.SESSIONS),))
