"""The browser's frame: tabs, keys and notices. Its public methods are what a feature may use."""

from __future__ import annotations

import asyncio
import signal
import sys
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.events import Key, Paste
from textual.screen import Screen

from _dejavu_ui.actions import Action, ActionTable, Scope, key_name
from _dejavu_ui.background import in_thread
from _dejavu_ui.bars import KeyBar, TabBar
from _dejavu_ui.features import Tab, browser_of, load_features
from _dejavu_ui.general import GENERAL_ACTIONS, tab_action
from _dejavu_ui.palette import Palette
from _dejavu_ui.sessions.keys import SESSIONS_ACTIONS
from _dejavu_ui.sessions.tab import SessionsTab
from _dejavu_ui.settings import THEMES, read_settings
from _dejavu_ui.themes import DARK, LIGHT
from dejavu._base.errors import DejavuError, reason
from dejavu._base.text.inert import inert

if TYPE_CHECKING:
    from collections.abc import Callable

    from textual.app import ComposeResult
    from textual.events import Event
    from textual.notifications import SeverityLevel
    from textual.widget import Widget

    from _dejavu_ui.selection import Selection
    from dejavu._base.environment import Environment
    from dejavu._base.model import Session

Result = TypeVar("Result")

_NOTICE_CHARS = 2000


class MainScreen(Screen[None]):
    def compose(self) -> ComposeResult:
        browser = browser_of(self)
        yield browser.tab_bar
        yield browser.sessions.add_class("tab")
        yield browser.key_bar

    def on_key(self, event: Key) -> None:
        """Keys arrive here after the focused widget has seen them, so typed text and actions keep their order."""
        browser = browser_of(self)
        for action in browser.actions.for_key(event.key, event.character):
            if browser.offers(action.scope):
                event.stop()
                browser.perform(action)
                return


class Browser(App["Callable[[], object]"]):
    """Its return value, if any, is called once the terminal is restored."""

    CSS_PATH = "browser.tcss"
    TITLE = "dejavu"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, env: Environment, query: str = "", *, is_demo: bool = False, newest_first: bool = False) -> None:
        settings = read_settings(env)
        super().__init__()
        self.env, self.is_demo = env, is_demo
        self.failure: BaseException | None = None
        self.sessions: SessionsTab = SessionsTab(env, query, newest_first)
        self.tab_bar, self.key_bar = TabBar(), KeyBar()
        self.tabs = {"sessions": Tab("sessions", "Sessions", lambda: self.sessions)}
        self.tab_id = "sessions"
        self._built: dict[str, Widget] = {"sessions": self.sessions}
        self._key_overrides = settings.keys
        self.actions = ActionTable(settings.keys)
        self.actions.add([*SESSIONS_ACTIONS, *GENERAL_ACTIONS, tab_action("sessions", "Sessions", 0)])
        self.has_features = False
        self._palette: dict[str, Palette] = {}
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = THEMES[settings.theme].name

    # For features.

    @property
    def selection(self) -> Selection | None:
        return self.sessions.selection

    @property
    def palette(self) -> Palette:
        if self.theme not in self._palette:
            self._palette[self.theme] = Palette(self.current_theme)
        return self._palette[self.theme]

    def open_session(
        self, session: Session | str, event: int | None = None, terms: tuple[str, ...] = (), position: int | None = None
    ) -> None:
        """Read a session, or the one that an address, id or path names, at its event `#event`. Escape comes back.

        The terms are highlighted. Without an event it opens at their match in the record at `position`, or the first.
        """
        came_from = self.tab_id
        self.show_tab("sessions")
        self.sessions.visit(session, event, came_from, terms, position)

    def search(self, query: str) -> None:
        self.show_tab("sessions")
        self.sessions.search(query)

    def reload(self) -> None:
        """Call it after changing a history or the marks: whatever is shown is read again."""
        for widget in self._built.values():
            if reload := getattr(widget, "reload", None):
                reload()

    def say(self, message: str, title: str = "", severity: SeverityLevel = "information", seconds: float = 6) -> None:
        self.notify(inert(message[:_NOTICE_CHARS]), title=title, severity=severity, timeout=seconds, markup=False)

    def copy(self, text: str, what: str = "") -> None:
        """Copy the text, and show it, or else `what` it is."""
        from dejavu._services.clipboard import copy_natively

        def report(is_certain: bool) -> None:
            title = "Copied" if is_certain else "Sent to the terminal's clipboard"
            self.notify(inert(what or text), title=title, timeout=5 if is_certain or what else 15, markup=False)

        text = text.encode("utf-8", "replace").decode()
        self.clear_notifications()
        self.copy_to_clipboard(text)
        self.in_background(lambda: copy_natively(self.env, text), report)

    def in_background(
        self,
        work: Callable[[], Result],
        then: Callable[[Result], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        group: str = "",
    ) -> None:
        """Call `work` in a thread, and `then` with its result on the screen's.

        The message of a `DejavuError` or `OSError` goes to `failed`, or else into a notice. Of the calls in one
        `group`, only the latest is answered.
        """

        async def run() -> None:
            try:
                result = await in_thread(work)
            except (DejavuError, OSError) as error:
                (failed or self._complain)(reason(error))
            else:
                if then and self.is_running:
                    then(result)
            self.show_warnings()

        self.run_worker(run, group=group or "background", exclusive=bool(group))  # type: ignore[arg-type]

    def show_tab(self, tab_id: str) -> None:
        if tab_id != self.tab_id:
            self._built[self.tab_id].display = False
            self.tab_id = tab_id
            if tab_id not in self._built:
                self._built[tab_id] = self.tabs[tab_id].build().add_class("tab")
                mounted = self.screen_stack[0].mount(self._built[tab_id], before=self.key_bar)
                self.call_next(mounted)
            self._built[tab_id].display = True
            self.tab_bar.redraw()
            self.call_next(self._focus_tab)

    # The frame's own work.

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(id="_default")

    async def on_event(self, event: Event) -> None:
        if isinstance(event, (Key, Paste)):
            self.sessions.feed.idle.note_key()
        await super().on_event(event)

    def on_mount(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)  # To restore the terminal.
        self.set_keymap(self._key_overrides)
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.key_bar.redraw())
        self.call_after_refresh(self._add_features)

    def _add_features(self) -> None:
        for feature in load_features():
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

    def offers(self, scope: Scope, by_key: bool = True) -> bool:
        return scope is Scope.APP or (self.tab_id == "sessions" and self.sessions.offers(scope, by_key))

    def perform(self, action: Action) -> None:
        if self.sessions.postpones(action):
            return
        try:
            action.run(self)
        except DejavuError as error:
            self._complain(str(error))

    def tab_bindings(self) -> list[Binding]:
        """The keys that a feature's tab has bound where the focus is."""
        active = self.screen_stack[0].active_bindings.values()
        return [it.binding for it in active if it.enabled and not isinstance(it.node, (App, Screen))]

    def hints(self) -> list[tuple[str, str]]:
        """Keys and labels for the key bar. The last two are always shown."""
        bindings = [] if self.tab_id == "sessions" else [it for it in self.tab_bindings() if it.show]
        own = {it.description: it.key_display or key_name(it.key) for it in reversed(bindings)}
        hints = [(key, label) for label, key in reversed(own.items())]
        if self.tab_id == "sessions" and self.sessions.reader.is_finding:
            hints = [(key_name("enter"), "keep"), (key_name("escape"), "cancel")]
        is_reading = self.offers(Scope.READER)
        for scope in (it for it in Scope if self.offers(it) and (it is Scope.APP or self.sessions.has_use_for(it))):
            for action in self.actions:
                letters = [key for key in action.keys if len(key) == 1]
                keys = [key for key in action.keys if key not in letters]
                if is_reading and letters and (not keys or keys[0].startswith("ctrl+")):
                    keys = letters
                if action.scope is scope and action.in_key_bar and keys:
                    hints.append((key_name(keys[0]), action.label))
        return hints

    def show_warnings(self) -> None:
        while self.env.warnings:
            self.say(self.env.warnings.pop(0), severity="warning")

    def _complain(self, message: str) -> None:
        self.say(message, severity="error", seconds=12)

    def crash(self, error: Exception) -> None:
        self._handle_exception(error)

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables, and so transcripts. `launch` prints ours."""
        self.failure = self.failure or error
        if self._exception is None:
            self._exception = error
            self._exception_event.set()
        self.exit(return_code=1)
