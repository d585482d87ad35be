"""The Mentor tab."""

from textual.widget import Widget

from _dejavu_ui.browser import Feature, Tab


def _build() -> Widget:
    from _dejavu_ui.features.mentor.tab import MentorTab

    return MentorTab()


FEATURE = Feature(tab=Tab("mentor", "Mentor", _build))
