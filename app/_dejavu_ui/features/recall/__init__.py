"""Recall: finding a session by a question, of which not every word has to match."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.actions import Action, Scope
from _dejavu_ui.browser import Feature

if TYPE_CHECKING:
    from _dejavu_ui.browser import Browser


def _recall(browser: Browser) -> None:
    from _dejavu_ui.features.recall.dialog import RecallDialog
    from dejavu._features.browser.query import Query

    browser.push_screen(RecallDialog(" ".join(Query(browser.search_text).terms)))


_HELP = "Recall a session from a question or a description"
FEATURE = Feature(actions=(Action("sessions.recall", "recall", _HELP, _recall, "f8", Scope.SESSIONS, in_key_bar=True),))
