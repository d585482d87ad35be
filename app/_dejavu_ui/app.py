"""The browser put together: the Sessions tab, the features' tabs, the two bars and the keys."""

import asyncio
import signal
import sys
from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import Event, Key, Paste
from textual.screen import Screen
from textual.widget import Widget

from _dejavu_ui.actions import Action, ActionScope, key_name
from _dejavu_ui.bars import KeyBar, TabBar
from _dejavu_ui.browser import Browser, Tab, browser_of
from _dejavu_ui.command_bar import CommandBar
from _dejavu_ui.general import GENERAL_ACTIONS, tab_action
from _dejavu_ui.reader.wanted import Wanted
from _dejavu_ui.selection import Selection
from _dejavu_ui.sessions.keys import sessions_actions
from _dejavu_ui.sessions.tab import SessionsTab
from _dejavu_ui.settings import THEMES, read_settings
from _dejavu_ui.themes import DARK, LIGHT
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._features.browser.excerpts import Sought
from dejavu._features.browser.watching import Progress

_KEYS_FOR_HERE = 3


class MainScreen(Screen[None]):
    def __init__(self, *parts: Widget) -> None:
        super().__init__(id="_default")
        self._parts = parts

    def compose(self) -> ComposeResult:
        yield from self._parts

    def on_key(self, event: Key) -> None:
        """Keys arrive here after the focused widget has seen them, so typed text and actions keep their order."""
        browser = browser_of(self)
        for action in browser.actions.for_key(event.key, event.character):
            if browser.offers(action.scope):
                event.stop()
                browser.perform(action)
                return


class BrowserApp(Browser):
    CSS_PATH = "browser.tcss"
    TITLE = "dejavu"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, env: Environment, query: str = "", *, is_demo: bool = False, newest_first: bool = False) -> None:
        settings = read_settings(env)
        super().__init__(env, settings.keys, is_demo)
        self.tab_bar = TabBar()
        self.key_bar = KeyBar(self._hints)
        self.command_bar = CommandBar()
        self.sessions: SessionsTab = SessionsTab(env, query, newest_first, self.tab_bar, self.key_bar)
        self.sessions.divider.percent = settings.list_percent or self.sessions.divider.percent
        self.tabs["sessions"] = Tab("sessions", "Sessions", lambda: self.sessions)
        self._built: dict[str, Widget] = {"sessions": self.sessions}
        self._key_overrides = settings.keys
        self.actions.add([*sessions_actions(self.sessions), *GENERAL_ACTIONS, tab_action("sessions", "Sessions", 0)])
        self.has_features = False
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = THEMES[settings.theme].name

    # What `Browser` promises.

    @property
    def selection(self) -> Selection | None:
        return self.sessions.selection

    @property
    def chosen_sessions(self) -> list[Session]:
        selection = self.selection
        return list(self.sessions.list.ticked.values()) or ([selection.session] if selection else [])

    def show_command(self, command: str, warning: str = "") -> None:
        self.command_bar.offer(command, warning)

    @property
    def search_text(self) -> str:
        return self.sessions.box.value

    def open_session(
        self,
        session: Session | str,
        event: int | None = None,
        terms: tuple[str, ...] = (),
        position: int | None = None,
        *,
        back: Callable[[], object] | None = None,
    ) -> None:
        came_from = self.tab_id
        self.show_tab("sessions")
        self.sessions.visit(Wanted(session, Sought(terms), position, event), came_from, back)

    def open_overview(self, session: str) -> None:
        came_from = self.tab_id
        self.show_tab("sessions")
        self.sessions.visit(Wanted(session, is_overview=True), came_from, None)

    def search(self, query: str) -> None:
        self.show_tab("sessions")
        self.sessions.search(query)

    def reload(self) -> None:
        for widget in self._built.values():
            if reload := getattr(widget, "reload", None):
                reload()

    def show_embedding(self, progress: Progress | None) -> None:
        self.embedding = progress
        self.sessions.hints.redraw()

    def load_meaning(self) -> None:
        self.sessions.feed.search.load_meaning()

    def toggle_masking(self) -> None:
        self.env.redactor.is_on = not self.env.redactor.is_on
        self.reload()
        self.sessions.follow_masking()
        self.tab_bar.redraw()

    def show_tab(self, tab_id: str) -> None:
        if tab_id != self.tab_id:
            self._built[self.tab_id].display = False
            self.tab_id = tab_id
            if tab_id not in self._built:
                self._built[tab_id] = self.tabs[tab_id].build().add_class("tab")
                mounted = self.screen_stack[0].mount(self._built[tab_id], before=self.command_bar)
                self.call_next(mounted)
            self._built[tab_id].display = True
            self.tab_bar.redraw()
            self.call_next(self._focus_tab)

    def offers(self, scope: ActionScope, by_key: bool = True) -> bool:
        return scope is ActionScope.APP or (self.tab_id == "sessions" and self.sessions.offers(scope, by_key))

    def perform(self, action: Action[Browser]) -> None:
        if self.sessions.postpones(action):
            return
        try:
            action.run(self)
        except DejavuError as error:
            self.complain(str(error))

    # The frame's own work.

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(self.tab_bar, self.sessions.add_class("tab"), self.command_bar, self.key_bar)

    async def on_event(self, event: Event) -> None:
        if isinstance(event, (Key, Paste)):
            self.sessions.feed.idle.note_key()
        if isinstance(event, Key) and not event.is_forwarded:
            self.command_bar.note_key()
        await super().on_event(event)

    def on_mount(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)  # To restore the terminal.
        self.set_keymap(self._key_overrides)
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.key_bar.redraw())
        self.call_after_refresh(self._add_features)

    def _add_features(self) -> None:
        from _dejavu_ui.features import FEATURES  # Only now, since the first screen needs none of them.

        for feature in FEATURES:
            if tab := feature.tab:
                self.actions.add([tab_action(tab.id, tab.title, len(self.tabs))])
                self.tabs[tab.id] = tab
            self.actions.add(feature.actions)
        self.has_features = True
        self.tab_bar.redraw()
        self.key_bar.redraw()

    def _focus_tab(self) -> None:
        if self.tab_id == "sessions":
            self.sessions.take_focus()
        else:
            widgets = self._built[self.tab_id].walk_children(with_self=True)
            chain = self.screen_stack[0].focus_chain
            self.screen_stack[0].set_focus(next((widget for widget in chain if widget in widgets), None))
        self.key_bar.redraw()

    def _hints(self) -> list[tuple[str, str]]:
        """Keys and labels for the key bar: the few that matter here, and the two that lead to all others."""
        hints = []
        if self.tab_id != "sessions":
            own: dict[str, str] = {}
            for binding in self.tab_bindings():
                if binding.show:
                    own.setdefault(binding.description, binding.key_display or key_name(binding.key))
            hints = [(key, label) for label, key in own.items()]
        elif self.sessions.reader.finding.is_open:
            return [(key_name("enter"), "keep"), (key_name("escape"), "cancel")]
        offered: list[Action[Browser]] = []
        for scope in ActionScope:
            if self.offers(scope) and (scope is ActionScope.APP or self.sessions.has_use_for(scope)):
                offered += [it for it in self.actions if it.scope is scope and it.in_key_bar and it.is_timely()]
        hints = [*hints, *self._named(offered)][:_KEYS_FOR_HERE]
        return hints + self._named([self.actions["app.palette"], self.actions["app.help"]])

    def _named(self, actions: list[Action[Browser]]) -> list[tuple[str, str]]:
        is_reading = self.offers(ActionScope.READER)
        return [(key_name(key), action.label) for action in actions if (key := action.best_key(is_reading))]
