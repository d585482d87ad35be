"""The shell commands that agents ran."""

from _dejavu_ui.actions import Action, ActionScope
from _dejavu_ui.browser import Browser, Feature


def _list(browser: Browser) -> None:
    from _dejavu_ui.features.commands.dialog import CommandList

    browser.push_screen(CommandList())


_HELP = "List the commands that agents ran, and those that threw work away"
FEATURE = Feature(actions=(Action("history.commands", "commands", _HELP, _list, "!", ActionScope.SESSIONS),))
