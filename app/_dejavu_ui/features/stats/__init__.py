"""The Stats tab."""

from textual.widget import Widget

from _dejavu_ui.browser import Feature, Tab


def _build() -> Widget:
    from _dejavu_ui.features.stats.tab import StatsTab

    return StatsTab()


FEATURE = Feature(tab=Tab("stats", "Stats", _build))
