"""The search box. Its text is the only home of filter state."""

from collections.abc import Callable

from rich.highlighter import Highlighter
from rich.text import Text
from textual.events import Key, Paste
from textual.geometry import Size
from textual.reactive import reactive
from textual.strip import Strip
from textual.widgets import Input

from _dejavu_ui.browser import browser_of
from _dejavu_ui.lines import LineView, strip
from dejavu._base.text.inert import one_line
from dejavu._features.browser.query import tokens_of

#: Input binds these too, since it is a view that scrolls.
_KEYS_OF_THE_LIST = ("enter", "up", "down", "pageup", "pagedown")

_PASTE_CHARS = 1000


class LineInput(Input):
    """Tells of each edit at once, and keeps keys in the order in which they were pressed."""

    # Its size is fixed, so an edit need not lay the screen out again.
    virtual_size = reactive(Size(0, 0))

    def __init__(self, placeholder: str, edited: Callable[[str], None]) -> None:
        self._edited = edited
        super().__init__(placeholder=placeholder, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def set(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)

    def watch_value(self, value: str) -> None:
        self._edited(value)

    async def on_key(self, event: Key) -> None:
        browser = browser_of(self)
        if event.key in _KEYS_OF_THE_LIST or any(
            browser.offers(action.scope) for action in browser.actions.for_key(event.key)
        ):
            return
        # Textual runs a binding only after its key has gone up to the app, by when later letters are typed.
        if bindings := self._bindings.key_to_bindings.get(event.key):
            event.stop()
            await self.run_action(bindings[0].action)

    def on_paste(self, event: Paste) -> None:
        event.text = one_line(event.text[:_PASTE_CHARS])


class QueryBox(LineInput):
    def __init__(self, edited: Callable[[str], None]) -> None:
        super().__init__("Type words or a whole question, and filter with source:  project:  branch:  since:", edited)
        self.highlighter = _QueryColours(self)


class _QueryColours(Highlighter):
    def __init__(self, box: QueryBox) -> None:
        self._box = box

    def highlight(self, text: Text) -> None:
        palette = browser_of(self._box).palette
        for token in tokens_of(text.plain):
            if token.negated or token.key:
                text.stylize(palette.error if token.negated else palette.secondary, token.start, token.end)


class PromptSign(LineView):
    def __init__(self, sign: str = "❯") -> None:
        super().__init__()
        self._sign = sign
        self.is_lit = True

    def draw(self, width: int, height: int) -> list[Strip]:
        return [
            strip(
                [(f" {self._sign} ", self.palette.key if self.is_lit else self.palette.faint)], width, self.palette.page
            )
        ]
