"""Turning on search by meaning, which the Sessions tab offers when a question's best answer is weak."""

from weakref import WeakKeyDictionary

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from _dejavu_ui.dialogs import Confirm, Notice
from _dejavu_ui.literal import literal
from dejavu._base.text.amounts import plural

_HEADING = "Search by meaning"
#: How far each browser's run has come, while there is one.
_progress: WeakKeyDictionary[Browser, str] = WeakKeyDictionary()


def _offer(browser: Browser) -> None:
    from dejavu._features.browser.meaning_offer import MeaningOffer, meaning_offer

    def answer(agreed: bool | None) -> None:
        if agreed:
            _embed(browser)

    def show(offer: MeaningOffer) -> None:
        if offer.verb:
            browser.push_screen(Confirm(_HEADING, offer.text, offer.verb), answer)
        else:
            browser.push_screen(Notice(_HEADING, literal(offer.text)))

    if browser in _progress:
        browser.say(_progress[browser], _HEADING)
    else:
        browser.in_background(lambda: meaning_offer(browser.env), show, group="meaning")


def _embed(browser: Browser) -> None:
    env = browser.env.fresh()
    env.may_fork = False
    env.max_parallel = 1  # The other cores are for typing.

    def note(what: str, done: int, total: int) -> None:
        _progress[browser] = f"{what}… {100 * done // max(1, total)}%"

    def work() -> int:
        from dejavu._search.embedding import embed_sessions

        env.progress = note
        try:
            return embed_sessions(env)["sessions"]
        finally:
            del _progress[browser]

    def finish(sessions: int) -> None:
        browser.load_meaning()
        browser.say(f"Questions now search {plural(sessions, 'session')} by meaning too", _HEADING)

    _progress[browser] = "Getting the model…"
    browser.say("Embedding in the background. You can go on searching", _HEADING)
    browser.in_background(work, finish)


_HELP = "Search by meaning too: embed the history with a local model"
FEATURE = Feature(actions=(Action("sessions.meaning", "meaning", _HELP, _offer, "ctrl+k", ActionScope.SESSIONS),))
