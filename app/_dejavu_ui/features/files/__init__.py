"""The files that sessions changed: the versions of one, and what a session changed in all."""

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature


def _versions(browser: Browser) -> None:
    """Of the changed file under the cursor; else it offers a choice."""
    from _dejavu_ui.features.files.picker import FilePicker
    from _dejavu_ui.features.files.timeline import Timeline
    from dejavu._features.blame.lines import parse_target

    def show(target: str) -> None:
        browser.push_screen(Timeline(parse_target(browser.env, target)[0]))

    if browser.selection and browser.selection.file:
        browser.push_screen(Timeline(browser.selection.file))
    else:
        browser.push_screen(FilePicker("Get a file back", show))


def _net_diff(browser: Browser) -> None:
    from _dejavu_ui.features.files.net_diff import NetDiffDialog

    assert browser.selection
    browser.push_screen(NetDiffDialog(browser.selection.session))


_VERSIONS = "Show a file's versions, and get one back"
FEATURE = Feature(
    actions=(
        Action("files.versions", "versions", _VERSIONS, _versions, "f10,T", ActionScope.SESSIONS),
        Action(
            "session.diff", "diff", "Show its net diff: what it changed in all", _net_diff, "=", ActionScope.SESSION
        ),
    )
)
