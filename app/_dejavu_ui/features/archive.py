"""Copying the chosen sessions into the archive."""

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature
from dejavu._base.errors import DejavuError
from dejavu._base.text.amounts import plural


def _archive(browser: Browser) -> None:
    env = browser.fresh_env()
    sessions = browser.chosen_sessions

    def work() -> None:
        from dejavu._features.archive.save import save
        from dejavu._search.filters import Filters

        skipped = save(env, Filters(env, subagents=True), sessions)["skipped"]
        for problem in skipped:
            if any(session.locator == problem["path"] for session in sessions):
                raise DejavuError(f"{problem['path']} was not archived: {problem['error']}")

    browser.in_background(work, lambda _: browser.say(f"{plural(len(sessions), 'session')} in the archive", "Archived"))


FEATURE = Feature(
    actions=(Action("session.archive", "archive", "Copy it to the archive", _archive, "A", ActionScope.SESSION),)
)
