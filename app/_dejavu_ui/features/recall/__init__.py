"""Recall: finding a session by a question, of which not every word has to match."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.features import Action, Feature

if TYPE_CHECKING:
    from _dejavu_ui.app import Browser


def _recall(browser: Browser) -> None:
    from _dejavu_ui.features.recall.dialog import RecallDialog
    from dejavu._browse.query import Query

    if browser.screen is browser.screen_stack[0]:
        browser.push_screen(RecallDialog(" ".join(Query(browser.sessions.box.value).terms)))


FEATURE = Feature(
    actions=(
        Action(
            "app.recall", "recall", "Recall a session from a question or a description", _recall, "f8", in_key_bar=True
        ),
    )
)
