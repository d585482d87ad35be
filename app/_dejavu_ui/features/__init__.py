"""What the browser holds besides the Sessions tab. Each module or package here defines `FEATURE`:

    def _build() -> Widget:
        from _dejavu_ui.features.stats.tab import StatsTab

        return StatsTab()

    FEATURE = Feature(
        tab=Tab("stats", "Stats", _build),
        actions=(Action("session.pin", "Pin", "Pin the session, or unpin it", _pin, scope=Scope.SESSION),),
    )

Features are imported just after the first paint, while the user types, so they import their widgets and their part
of the core on first use. They talk to the browser through the public methods of `Browser`, which a widget reaches
with `browser_of(self)`. A tab's own keys are ordinary Textual `BINDINGS`: those with `show=True` appear in the key
bar, all appear in the help, and those with an `id` can be changed in config.json. A tab that defines `reload()` has
it called, if it is built, after a feature has changed the history.

Text from a history reaches a widget only through `_dejavu_ui.literal`, never as a plain `str`, which is markup.
"""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, cast

from _dejavu_ui.actions import Action, Scope

if TYPE_CHECKING:
    from collections.abc import Callable

    from textual.dom import DOMNode
    from textual.widget import Widget

    from _dejavu_ui.app import Browser

__all__ = ["Action", "Feature", "Scope", "Tab", "browser_of", "load_features"]

#: Tabs appear in this order, and any other after them.
_TAB_ORDER = ("memory", "secrets", "mentor", "stats")


@dataclass(frozen=True, slots=True)
class Tab:
    id: str
    title: str
    #: Called when the tab is first opened. Its first focusable widget gets the focus.
    build: Callable[[], Widget]


@dataclass(frozen=True, slots=True)
class Feature:
    tab: Tab | None = None
    actions: tuple[Action, ...] = ()


def browser_of(node: DOMNode) -> Browser:
    return cast("Browser", node.app)


def load_features() -> list[Feature]:
    names = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
    return sorted((import_module(f"{__name__}.{name}").FEATURE for name in names), key=_place)


def _place(feature: Feature) -> int:
    return _TAB_ORDER.index(feature.tab.id) if feature.tab and feature.tab.id in _TAB_ORDER else len(_TAB_ORDER)
