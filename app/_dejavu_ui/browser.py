"""What any widget or action may ask of the browser. `app.py` joins it to the Sessions tab and the features."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar, cast

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widget import Widget

from _dejavu_ui.actions import Action, ActionScope, ActionTable
from _dejavu_ui.background import in_thread
from _dejavu_ui.literal import clean_text
from _dejavu_ui.palette import Palette
from _dejavu_ui.selection import Selection
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.model import Session
from dejavu._features.browser.preferences import remember
from dejavu._features.browser.watching import Progress
from dejavu._services.clipboard import copy_natively

Result = TypeVar("Result")

_NOTICE_CHARS = 2000


@dataclass(frozen=True, slots=True)
class Tab:
    id: str
    title: str
    #: Called when the tab is first opened. Its first focusable widget gets the focus.
    build: Callable[[], Widget]


@dataclass(frozen=True, slots=True)
class Feature:
    tab: Tab | None = None
    actions: tuple[Action[Browser], ...] = ()


class Browser(App[Callable[[], object]]):
    """Its return value, if any, is called once the terminal is restored."""

    def __init__(self, env: Environment, keys: Mapping[str, str], is_demo: bool) -> None:
        super().__init__()
        self.env = env
        self.is_demo = is_demo
        self.actions: ActionTable[Browser] = ActionTable(keys)
        self.tabs: dict[str, Tab] = {}
        self.tab_id = "sessions"
        #: How far the embedding for search by meaning has come, while it runs.
        self.embedding: Progress | None = None
        self.failure: BaseException | None = None
        self._palettes: dict[str, Palette] = {}

    # What the app provides.

    @property
    def selection(self) -> Selection | None:
        raise NotImplementedError

    @property
    def chosen_sessions(self) -> list[Session]:
        """The sessions that the user has ticked, or else the selected one."""
        raise NotImplementedError

    @property
    def search_text(self) -> str:
        """What the Sessions tab's box holds."""
        raise NotImplementedError

    def open_session(
        self,
        session: Session | str,
        event: int | None = None,
        terms: tuple[str, ...] = (),
        position: int | None = None,
        *,
        back: Callable[[], object] | None = None,
    ) -> None:
        """Read a session, or the one that an address, id or path names, at its event `#event`. Escape comes back.

        The terms are highlighted. Without an event it opens at their match in the record at `position`, or the first.
        A dialog that closed in order to open it gives `back`, which is called on the way back, to show it again.
        """
        raise NotImplementedError

    def open_overview(self, session: str) -> None:
        """Like `open_session`, at what the session did."""
        raise NotImplementedError

    def search(self, query: str) -> None:
        """Show the Sessions tab with this query."""
        raise NotImplementedError

    def reload(self) -> None:
        """Call it after changing a history or the marks: whatever is shown is read again."""
        raise NotImplementedError

    def show_embedding(self, progress: Progress | None) -> None:
        raise NotImplementedError

    def load_meaning(self) -> None:
        """Call it after embedding, so that questions use the new vectors."""
        raise NotImplementedError

    def toggle_masking(self) -> None:
        raise NotImplementedError

    def show_tab(self, tab_id: str) -> None:
        raise NotImplementedError

    def offers(self, scope: ActionScope, by_key: bool = True) -> bool:
        """Whether actions of this scope apply now."""
        raise NotImplementedError

    def perform(self, action: Action[Browser]) -> None:
        raise NotImplementedError

    # Services.

    @property
    def palette(self) -> Palette:
        if self.theme not in self._palettes:
            self._palettes[self.theme] = Palette(self.current_theme)
        return self._palettes[self.theme]

    def say(self, message: str, title: str = "", severity: SeverityLevel = "information", seconds: float = 6) -> None:
        self.notify(clean_text(message[:_NOTICE_CHARS]), title=title, severity=severity, timeout=seconds, markup=False)

    def complain(self, message: str) -> None:
        self.say(message, severity="error", seconds=12)

    def show_command(self, command: str, warning: str = "") -> None:
        """Copy a command, and show it whole until the next key."""
        raise NotImplementedError

    def copy(self, text: str, what: str = "") -> None:
        """Copy the text, and show it, or else `what` it is."""

        def report(is_certain: bool) -> None:
            title = "Copied" if is_certain else "Sent to the terminal's clipboard"
            self.say(what or text, title, seconds=5 if is_certain or what else 15)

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
                (failed or self.complain)(reason(error))
            else:
                if then and self.is_running:
                    then(result)
            self.show_warnings()

        self.run_worker(run, group=group or "background", exclusive=bool(group))  # type: ignore[arg-type]

    def fresh_env(self) -> Environment:
        """For work in another thread. Its progress is its own, and its warnings become notices."""
        env = self.env.fresh()
        env.warnings = self.env.warnings
        return env

    def remember(self, **changes: str | int) -> None:
        """Keep some of the `Preferences` for the next run."""
        try:
            remember(self.env, **changes)
        except DejavuError as error:
            self.clear_notifications()
            self.say(str(error), severity="warning")

    def show_warnings(self) -> None:
        while self.env.warnings:
            self.say(self.env.warnings.pop(0), severity="warning")

    def tab_bindings(self) -> list[Binding]:
        """The keys that a feature's tab has bound where the focus is."""
        active = self.screen_stack[0].active_bindings.values()
        return [bound.binding for bound in active if bound.enabled and not isinstance(bound.node, (App, Screen))]

    def crash(self, error: Exception) -> None:
        self._handle_exception(error)

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables, and so transcripts. `launch` prints ours."""
        self.failure = self.failure or error
        if self._exception is None:
            self._exception = error
            self._exception_event.set()
        self.exit(return_code=1)


def browser_of(node: DOMNode) -> Browser:
    return cast("Browser", node.app)
