"""Choosing among the sessions that are related to the selected one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from _dejavu_ui.dialogs import Choose
from _dejavu_ui.labels import day_label, title_of
from _dejavu_ui.literal import literal, literal_line
from dejavu._base.model import Session
from dejavu._features.browser.periods import seconds_of
from dejavu._sessions.marks import marks_of

if TYPE_CHECKING:
    from dejavu._search.related import Relative

_SHOWN = 50


def _label(browser: Browser, relative: Relative) -> Content:
    session = relative.session
    day = day_label(seconds_of(session.last_active), browser.env.clock())
    about = " · ".join(filter(None, (session.source, day, *relative.reasons)))
    title = literal_line(title_of(browser.env, session, marks_of(browser.env, session)))
    return title + literal("\n  ") + literal_line(about, "not bold $foreground 60%")


def _choose(browser: Browser) -> None:
    assert browser.selection
    _offer_relatives(browser, browser.selection.session)


def _offer_relatives(browser: Browser, session: Session) -> None:
    from dejavu._search.filters import Filters
    from dejavu._search.related import relatives_of

    env = browser.fresh_env()

    def read(chosen: Session | None) -> None:
        if chosen:
            browser.open_session(chosen, back=lambda: _offer_relatives(browser, session))

    def offer(relatives: list[Relative]) -> None:
        if relatives:
            choices = [(_label(browser, relative), relative.session) for relative in relatives[:_SHOWN]]
            browser.push_screen(Choose("Related sessions", choices), read)
        else:
            browser.say("No other session shares this one's lineage, files or project")

    browser.in_background(lambda: relatives_of(env, session, Filters(env, subagents=True))[0], offer, group="related")


FEATURE = Feature(
    actions=(Action("session.related", "related", "List related sessions", _choose, "R", ActionScope.SESSION),)
)
