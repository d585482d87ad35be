"""A file with the sessions that wrote its lines in the margin."""

import os

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from dejavu._base.paths import is_local
from dejavu._features.browser.query import Query


def _blame(browser: Browser) -> None:
    """The changed file under the cursor; else the one that the query names; else it offers a choice."""
    from _dejavu_ui.features.blame.dialog import BlameDialog
    from _dejavu_ui.features.files.picker import FilePicker
    from _dejavu_ui.features.files.timeline import Timeline
    from dejavu._features.blame.lines import parse_target

    def show(target: str) -> None:
        """A file that is gone has no lines to blame, but it has versions."""
        path, line, _ = parse_target(browser.env, target)
        is_here = is_local(whole := browser.env.expand(path)) and os.path.isfile(whole)
        browser.push_screen(BlameDialog(path, line or 1) if is_here else Timeline(path))

    selection = browser.selection
    if target := (selection.file if selection else "") or Query(browser.search_text).file_named(browser.env):
        show(target)
    else:
        browser.push_screen(FilePicker("Who wrote it?", show))


_HELP = "Show who wrote each line of a file"
FEATURE = Feature(
    actions=(Action("sessions.blame", "blame", _HELP, _blame, "f9,B", ActionScope.SESSIONS, in_key_bar=True),)
)
