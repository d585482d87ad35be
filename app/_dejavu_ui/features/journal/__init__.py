"""The Journal tab: a stand-up note for a week or a day, to read and to copy."""

from textual.widget import Widget

from _dejavu_ui.browser import Feature, Tab


def _build() -> Widget:
    from _dejavu_ui.features.journal.tab import JournalTab

    return JournalTab()


FEATURE = Feature(tab=Tab("journal", "Journal", _build))
