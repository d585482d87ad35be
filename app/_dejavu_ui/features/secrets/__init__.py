"""The Secrets tab: the credentials in the history, where each is, and the way to its scrub."""

from textual.widget import Widget

from _dejavu_ui.browser import Feature, Tab


def _build() -> Widget:
    from _dejavu_ui.features.secrets.tab import SecretsTab

    return SecretsTab()


FEATURE = Feature(tab=Tab("secrets", "Secrets", _build))
