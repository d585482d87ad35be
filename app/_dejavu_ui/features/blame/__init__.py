"""A file with the sessions that wrote its lines in the margin."""

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from _dejavu_ui.dialogs import Ask
from dejavu._features.browser.query import Query


def _blame(browser: Browser) -> None:
    """The changed file under the cursor; else the one that the query names; else it asks."""
    from _dejavu_ui.features.blame.dialog import BlameDialog

    def show(target: str | None) -> None:
        if target and target.strip():
            browser.push_screen(BlameDialog(target))

    selection = browser.selection
    query = Query(browser.search_text)
    if target := (selection.file if selection else "") or query.file_named(browser.env):
        show(target)
    else:
        browser.push_screen(
            Ask("Who wrote it?", "", f"A file in {browser.env.cwd}, or a path. It may end in :LINE."), show
        )


_HELP = "Show who wrote each line of a file"
FEATURE = Feature(
    actions=(Action("sessions.blame", "blame", _HELP, _blame, "f9,B", ActionScope.SESSIONS, in_key_bar=True),)
)
