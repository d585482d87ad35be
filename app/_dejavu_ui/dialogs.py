"""Small dialogs. Show one with `browser.push_screen(Ask(...), callback)`. Escape always answers None."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.events import Click
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static

from _dejavu_ui.browser import Browser
from _dejavu_ui.literal import literal, literal_line
from dejavu._base.paths import is_local
from dejavu._base.text.matching import contains

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None], Generic[Answer]):
    """A titled box over the dimmed screen. A subclass fills it in `compose_body`; the class `-wide` enlarges it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "close")]
    AUTO_FOCUS = "*"
    #: The keys to name in the bottom border.
    hint = "esc close"

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading
        self._is_answered = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = literal_line(self._heading), literal_line(self.hint)
            yield from self.compose_body()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def dismiss(self, result: Answer | None = None) -> AwaitComplete:
        """Only the first answer counts: a repeated key can arrive before the dialog has gone."""
        was_answered = self._is_answered
        self._is_answered = True
        return AwaitComplete() if was_answered else super().dismiss(result)

    def action_cancel(self) -> None:
        self.dismiss(None)

    def on_click(self, event: Click) -> None:
        if event.widget is self:
            self.action_cancel()


class Notice(Dialog[None]):
    """Text to read, which scrolls and can be selected."""

    def __init__(self, heading: str, body: Content) -> None:
        super().__init__(heading)
        self._body = body

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(Static(self._body), classes="dialog-text")


class Ask(Dialog[str]):
    """One line of text."""

    hint = "⏎ accept · esc cancel"

    def __init__(self, heading: str, value: str = "", explanation: str = "", *, appends: bool = False) -> None:
        """Typing replaces the value, unless it `appends`."""
        super().__init__(heading)
        self._value = value
        self._explanation = explanation
        self._appends = appends

    def compose_body(self) -> ComposeResult:
        if self._explanation:
            yield Static(literal(self._explanation), classes="dialog-note")
        value = literal_line(self._value).plain
        yield Input(
            value + (" " if self._appends and bool(value) else ""), select_on_focus=not self._appends, compact=True
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Confirm(Dialog[bool]):
    """True only if the user picks `verb`. Cancel has the focus."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("left,right", "app.focus_next", show=False)]
    hint = "←→ choose · ⏎ accept · esc cancel"

    def __init__(self, heading: str, question: str, verb: str) -> None:
        super().__init__(heading)
        self._question = question
        self._verb = verb

    def compose_body(self) -> ComposeResult:
        yield Static(literal(self._question))
        with Horizontal(classes="dialog-buttons"):
            yield Button("Cancel", compact=True)
            yield Button(literal_line(self._verb), id="confirm", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "confirm")


class Choose(Dialog[Answer]):
    """One of several values, narrowed by typing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"move('{move}')", show=False)
        for key, move in {
            "up": "cursor_up",
            "down": "cursor_down",
            "pageup": "page_up",
            "pagedown": "page_down",
        }.items()
    ]
    hint = "↑↓ move · ⏎ choose · esc cancel"
    placeholder = "Type to narrow"

    def __init__(self, heading: str, choices: Sequence[tuple[Content, Answer]]) -> None:
        super().__init__(heading)
        self._choices = self._shown = list(choices)

    def compose_body(self) -> ComposeResult:
        yield Input(placeholder=self.placeholder, compact=True)
        options = OptionList(*(label for label, _ in self._choices), compact=True)
        options.can_focus = False
        options.action_first()
        yield options
        yield Static("Nothing matches.", classes="dialog-nothing")

    async def action_move(self, move: str) -> None:
        await self.query_one(OptionList).run_action(move)

    def matching(self, typed: str) -> list[tuple[Content, Answer]]:
        words = typed.split()
        return [choice for choice in self._choices if all(contains(choice[0].plain, word) for word in words)]

    def on_input_changed(self, event: Input.Changed) -> None:
        self._shown = self.matching(event.value)
        self.query_one(".dialog-nothing").display = not self._shown
        self.query_one(OptionList).set_options([label for label, _ in self._shown]).action_first()

    def on_input_submitted(self) -> None:
        if (at := self.query_one(OptionList).highlighted) is not None:
            self.dismiss(self._shown[at][1])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._shown[event.option_index][1])


def confirm(browser: Browser, heading: str, question: str, verb: str, then: Callable[[], object]) -> None:
    def answered(agreed: bool | None) -> None:
        if agreed:
            then()

    browser.push_screen(Confirm(heading, question, verb), answered)


def ask_where(
    browser: Browser, heading: str, name: str, advice: str, write: Callable[[str, bool], str], done: str = "Saved"
) -> None:
    """Ask for a file to write. `write` runs in a thread, with its path and whether the user agreed to replace it."""

    def start(path: str, overwrite: bool) -> None:
        browser.in_background(lambda: write(path, overwrite), lambda saved: browser.say(saved, done, seconds=12))

    def check(path: str | None) -> None:
        if not (path := (path or "").strip()):
            return
        if is_local(whole := browser.env.expand(path)) and os.path.isfile(whole):
            link = f", as a link to {os.path.realpath(whole)}" if os.path.islink(whole) else ""
            question = f"{whole} exists{link}. Replace it? What it holds now will be lost."
            confirm(browser, heading, question, "Replace", partial(start, path, True))
        else:
            start(path, False)

    browser.push_screen(Ask(heading, name, f"A file in {browser.env.cwd}, or a path. {advice}"), check)


def masking_note(browser: Browser) -> str:
    return "Detected credentials are masked." if browser.env.redactor.is_on else "Credentials are NOT masked."
