"""Progress of a feature's long work, shown by the widget that asked for it."""

import asyncio
import copy
from collections.abc import Callable

from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from dejavu._base.environment import Environment


def reporting_to(widget: Widget, show: Callable[[str], object]) -> Environment:
    """The browser's environment for another thread. Its progress reaches `show` in order, and before its result."""
    env = copy.copy(browser_of(widget).env)
    loop = asyncio.get_running_loop()

    def report(what: str, done: int, total: int) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(show, f"{what}… {done:,} of {total:,}" if total else f"{what}…")

    env.progress = report
    return env
