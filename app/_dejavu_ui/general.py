"""The actions that work in every tab: the palette, the help, themes and tabs."""

from textual.content import Content

from _dejavu_ui.actions import Action, ActionScope, key_name
from _dejavu_ui.browser import Browser
from _dejavu_ui.dialogs import Choose
from _dejavu_ui.literal import literal
from _dejavu_ui.settings import THEMES, configured_theme

_KEY_CELLS = 10


def _key_line(keys: list[str], text: str) -> Content:
    return literal(" ".join(map(key_name, keys[:2])).ljust(_KEY_CELLS), "bold $primary") + literal(text)


def _show_palette(browser: Browser) -> None:
    scopes = {ActionScope.SESSION: 0, ActionScope.SESSIONS: 1, ActionScope.APP: 2, ActionScope.READER: 3}
    actions = [action for action in browser.actions if action.in_palette and browser.offers(action.scope, by_key=False)]
    actions.sort(key=lambda action: scopes.get(action.scope, len(scopes)))
    choices = [(_key_line(action.keys, action.help), action) for action in actions]
    browser.push_screen(Choose("Actions", choices), lambda action: browser.perform(action) if action else None)


def _show_help(browser: Browser) -> None:
    from _dejavu_ui.help import Help, topics  # The first screen does without it.

    browser.push_screen(Help(topics(browser)))


def _choose_theme(browser: Browser) -> None:
    def apply(name: str | None) -> None:
        if not name:
            return
        browser.theme = THEMES[name].name
        browser.remember(theme=name)
        if configured_theme(browser.env) not in (None, name):
            browser.say(f'The next start takes "ui.theme" from {browser.env.config_path}. Remove it to keep this one.')

    browser.push_screen(Choose("Theme", [(literal(name), name) for name in THEMES]), apply)


def _next_tab(browser: Browser) -> None:
    ids = list(browser.tabs)
    browser.show_tab(ids[(ids.index(browser.tab_id) + 1) % len(ids)])


def tab_action(tab_id: str, title: str, place: int) -> Action[Browser]:
    return Action(
        f"tab.{tab_id}", title, f"Go to the {title} tab", lambda browser: browser.show_tab(tab_id), f"f{place + 2}"
    )


GENERAL_ACTIONS: tuple[Action[Browser], ...] = (
    Action("app.next_tab", "next tab", "Go to the next tab", _next_tab, "ctrl+n", in_key_bar=True, in_palette=False),
    Action("app.masking", "credentials", "Show or mask credentials", lambda browser: browser.toggle_masking(), "f12"),
    Action("app.theme", "theme", "Change the theme", _choose_theme),
    Action("app.quit", "quit", "Quit", lambda browser: browser.exit(), "ctrl+q,ctrl+c", in_key_bar=True),
    Action("app.palette", "actions", "List every action", _show_palette, "ctrl+p", in_palette=False),
    Action("app.help", "help", "Show the help", _show_help, "f1,?"),
)
