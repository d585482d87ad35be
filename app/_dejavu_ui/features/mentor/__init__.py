"""The Mentor tab."""

from __future__ import annotations

from typing import TYPE_CHECKING

from _dejavu_ui.browser import Feature, Tab

if TYPE_CHECKING:
    from textual.widget import Widget


def _build() -> Widget:
    from _dejavu_ui.features.mentor.tab import MentorTab

    return MentorTab()


FEATURE = Feature(tab=Tab("mentor", "Mentor", _build))
