"""The help: the keys that apply where the user is, then the others and the query's syntax. Typing narrows it."""

from itertools import zip_longest

from textual.app import ComposeResult
from textual.events import Key
from textual.widgets import Input

from _dejavu_ui.actions import ActionScope, key_name
from _dejavu_ui.browser import Browser
from _dejavu_ui.dialogs import Dialog
from _dejavu_ui.lines import Piece, cells, highlighted, spread, wrapped
from _dejavu_ui.literal import clean_line
from _dejavu_ui.scrolling import ScrolledLines
from dejavu._base.text.matching import contains
from dejavu._features.browser.query import FILTERS

#: Under each heading: what to press or type, and what that does.
Topics = dict[str, list[tuple[str, str]]]

_QUERIES = {
    "deploy time": "Up to three words: the sessions that have them all",
    "why did it fail": "More are a question, of which not every word has to occur",
    "0a7a5869": "A session's id or address",
    '"timed out"': "A phrase",
    "-staging": "Without this word. A minus negates a filter too",
    **{f"{key}:{example}": meaning for key, (example, meaning) in FILTERS.items()},
}
_LEAST_KEY_CELLS = 9
_TWO_COLUMNS_CELLS = 104
_GAP_CELLS = 4


def topics(browser: Browser) -> Topics:
    """What applies where the focus is comes first."""
    found: Topics = {}
    scopes = [ActionScope.APP]
    if browser.tab_id == "sessions":
        scopes = sorted(ActionScope, key=lambda scope: not browser.offers(scope))
    else:
        found[browser.tabs[browser.tab_id].title] = [
            (binding.key_display or key_name(binding.key), binding.tooltip or binding.description)
            for binding in browser.tab_bindings()
            if binding.id or binding.show
        ]
    in_palette = f"{browser.actions.keys_of('app.palette')} …"
    for scope in scopes:
        found[scope.value] = [
            (" ".join(map(key_name, action.keys[:2])) or in_palette, action.help)
            for action in sorted(browser.actions, key=lambda action: not action.key)
            if action.scope is scope and (action.key or action.in_palette)
        ]
    if browser.tab_id == "sessions":
        found["Queries"] = list(_QUERIES.items())
    return found


class HelpPage(ScrolledLines):
    def __init__(self, topics: Topics) -> None:
        super().__init__()
        self._topics = topics
        self._words: list[str] = []

    def narrow(self, text: str) -> None:
        self._words = text.split()
        self.show_from_top()

    def lines(self, width: int) -> list[list[Piece]]:
        has_two = width >= _TWO_COLUMNS_CELLS and not self._words
        column = (width - _GAP_CELLS) // 2 if has_two else width
        columns: list[list[list[Piece]]] = [[], []] if has_two else [[]]
        for heading, entries in self._topics.items():
            min(columns, key=len).extend(self._topic(heading, entries, column))
        if not has_two:
            return columns[0] or [[("Nothing in the help has these words.", self.palette.muted)]]
        pairs = zip_longest(*columns, fillvalue=list[Piece]())
        return [[*spread(left, [], column + _GAP_CELLS), *right] for left, right in pairs]

    def _topic(self, heading: str, entries: list[tuple[str, str]], width: int) -> list[list[Piece]]:
        palette = self.palette
        key_cells = 2 + max([_LEAST_KEY_CELLS, *(cells([(key, None)]) for key, _ in entries)])
        lines: list[list[Piece]] = []
        for key, meaning in entries:
            if all(contains(f"{heading} {key} {meaning}", word) for word in self._words):
                lead = spread([(clean_line(key), palette.key)], [], key_cells)
                for line in wrapped(highlighted(meaning, self._words, palette.text, palette.match), width - key_cells):
                    lines.append([*lead, *line])
                    lead = [(" " * key_cells, None)]
        return [[(heading.upper(), palette.faint + palette.bold)], *lines, []] if lines else []


class Help(Dialog[None]):
    DEFAULT_CSS = "Help HelpPage { height: 1fr; margin-top: 1; }"
    hint = "^ is Ctrl · plain letters work in the reader · ↑↓ scroll · esc close"

    def __init__(self, topics: Topics) -> None:
        super().__init__("Help")
        self.add_class("-wide")
        self._page = HelpPage(topics)

    def compose_body(self) -> ComposeResult:
        yield Input(placeholder="Type to search the keys and filters", compact=True)
        yield self._page

    def on_input_changed(self, event: Input.Changed) -> None:
        self._page.narrow(event.value)

    def on_key(self, event: Key) -> None:
        self._page.steer(event)
