"""The dialog that shows a scrub's plan, and carries out that very plan once it is confirmed."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Static

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Dialog, Notice
from _dejavu_ui.features.scrub import wording
from _dejavu_ui.literal import literal
from _dejavu_ui.progress import reporting_to
from dejavu._features.scrub.apply import Outcome, apply_plan
from dejavu._features.scrub.plan import Plan, ScrubRequest, make_plan

_SCROLLS = {"up": "scroll_up", "down": "scroll_down", "pageup": "page_up", "pagedown": "page_down"}


class ScrubPreview(Dialog[None]):
    DEFAULT_CSS = """
    ScrubPreview VerticalScroll { height: 1fr; margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
        *(Binding(key, f"scroll('{move}')", show=False) for key, move in _SCROLLS.items()),
    ]
    hint = "↑↓ scroll · ←→ choose · ⏎ accept · esc cancel"

    def __init__(self, request: ScrubRequest) -> None:
        super().__init__("Scrub this session" if request.session else "Scrub every session")
        self.add_class("-wide")
        self._request = request
        self._plan: Plan | None = None
        self._is_writing = False
        self._status = Static(literal("Planning…"))
        self._changes = Static()
        self._confirmations = [
            Button(label, id=name, compact=True, disabled=True)
            for name, label in (("with-backup", "Scrub"), ("without-backup", "Scrub without a backup"))
        ]

    def compose_body(self) -> ComposeResult:
        yield self._status
        yield VerticalScroll(self._changes, can_focus=False)
        yield Horizontal(Button("Cancel", compact=True), *self._confirmations, classes="dialog-buttons")

    def on_mount(self) -> None:
        env = reporting_to(self, self._tell)
        browser_of(self).in_background(lambda: make_plan(env, self._request), self._show, self._fail)

    def _tell(self, progress: str) -> None:
        self._status.update(literal(progress))

    def _show(self, plan: Plan) -> None:
        home = browser_of(self).env.home
        self._plan = plan
        self._status.update(wording.summary(plan))
        self._changes.update(wording.changes(plan, home))
        for button in self._confirmations:
            button.disabled = bool(plan.obstacles) or not plan.edits

    def _fail(self, message: str) -> None:
        self._status.update(literal(message, "$text-error"))
        if self._is_writing:
            self._is_writing = False
            self.query_one(Button).label = "Close"
            browser_of(self).reload()

    async def action_scroll(self, move: str) -> None:
        await self.query_one(VerticalScroll).run_action(move)

    def action_cancel(self) -> None:
        if not self._is_writing:
            super().action_cancel()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if not event.button.id:
            self.action_cancel()
        elif (plan := self._plan) and not self._is_writing:
            self._is_writing, makes_backup, env = True, event.button.id == "with-backup", reporting_to(self, self._tell)
            for button in self._confirmations:
                button.disabled = True
            self.query_one(Button).focus()
            browser_of(self).in_background(lambda: apply_plan(env, plan, makes_backup), self._finish, self._fail)

    def _finish(self, outcome: Outcome) -> None:
        assert self._plan
        browser = browser_of(self)
        self.dismiss(None)
        browser.push_screen(Notice("Scrubbed", wording.result(self._plan, outcome, browser.env.home)))
        browser.reload()
