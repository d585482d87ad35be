"""The Memory tab: project notes, the wiki and a search of both."""

from textual.widget import Widget

from _dejavu_ui.browser import Feature, Tab


def _build() -> Widget:
    from _dejavu_ui.features.memory.tab import MemoryTab

    return MemoryTab()


FEATURE = Feature(tab=Tab("memory", "Memory", _build))
