"""The actions that work in every tab: the palette, the help, themes and tabs."""

from textual.content import Content

from _dejavu_ui.actions import Action, ActionScope, key_name
from _dejavu_ui.browser import Browser
from _dejavu_ui.dialogs import Choose, Notice
from _dejavu_ui.literal import literal
from _dejavu_ui.settings import THEMES
from dejavu._features.browser.query import FILTERS

_KEY_CELLS = 10
_QUERY_CELLS = 18


def _key_line(keys: list[str], text: str) -> Content:
    return literal(" ".join(map(key_name, keys[:2])).ljust(_KEY_CELLS), "bold $primary") + literal(text)


def _query_lines() -> list[Content]:
    rows = {
        "deploy time": "Up to three words: the sessions that have them all",
        "why did it fail": "More are a question, of which not every word has to occur",
        "0a7a5869": "A session's id or address",
        '"timed out"': "A phrase",
        "-staging": "Without this word. A minus negates a filter too",
        **{f"{key}:{example}": meaning for key, (example, meaning) in FILTERS.items()},
    }
    return [literal(example.ljust(_QUERY_CELLS), "$secondary") + literal(meaning) for example, meaning in rows.items()]


def _show_palette(browser: Browser) -> None:
    scopes = {ActionScope.SESSION: 0, ActionScope.SESSIONS: 1, ActionScope.APP: 2, ActionScope.READER: 3}
    actions = [action for action in browser.actions if action.in_palette and browser.offers(action.scope, by_key=False)]
    actions.sort(key=lambda action: scopes.get(action.scope, len(scopes)))
    choices = [(_key_line(action.keys, action.help), action) for action in actions]
    browser.push_screen(Choose("Actions", choices), lambda action: browser.perform(action) if action else None)


def _show_help(browser: Browser) -> None:
    sections: dict[str, list[Content]] = {}
    if browser.tab_id != "sessions":
        own = [
            _key_line([binding.key], binding.tooltip or binding.description)
            for binding in browser.tab_bindings()
            if binding.id or binding.show
        ]
        sections[browser.tabs[browser.tab_id].title] = own
    for scope in ActionScope if browser.tab_id == "sessions" else [ActionScope.APP]:
        sections[scope.value] = [
            _key_line(action.keys, action.help) for action in browser.actions if action.scope is scope and action.key
        ]
    if browser.tab_id == "sessions":
        # What applies where the focus is comes first.
        focus = next(
            (scope.value for scope in (ActionScope.READER, ActionScope.FACETS) if browser.offers(scope)), "Queries"
        )
        sections = {focus: [], "Queries": _query_lines(), **sections}
    parts = [literal("\n").join([literal(title, "bold"), *lines]) for title, lines in sections.items() if lines]
    browser.push_screen(Notice("Help", literal("\n\n").join(parts)))


def _choose_theme(browser: Browser) -> None:
    def apply(name: str | None) -> None:
        if name:
            browser.theme = THEMES[name].name
            browser.say(f'To keep it, put {{"ui": {{"theme": "{name}"}}}} in {browser.env.config_path}')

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
    Action("app.palette", "actions", "List every action", _show_palette, "ctrl+p", in_key_bar=True, in_palette=False),
    Action("app.help", "help", "Show the help", _show_help, "f1,?", in_key_bar=True),
)
