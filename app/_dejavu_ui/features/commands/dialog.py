"""Each command once, the latest first, and below them all of the selected one."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.events import Key
from textual.widgets import Static

from _dejavu_ui.browser import browser_of
from _dejavu_ui.features.files.finder import Finder
from _dejavu_ui.features.files.stop import Stop
from _dejavu_ui.labels import day_label, time_label
from _dejavu_ui.lines import Piece, highlighted, spread
from _dejavu_ui.literal import clean_line, literal, literal_line
from dejavu._base.environment import Environment
from dejavu._base.paths import name_of
from dejavu._base.text.amounts import plural
from dejavu._base.text.inert import inert
from dejavu._base.text.matching import fold
from dejavu._features.browser.periods import seconds_of
from dejavu._features.recover.commands import command_line, is_cut, list_commands
from dejavu._features.recover.results import RanCommand
from dejavu._search.filters import Filters

_ROOMY_CELLS = 100
_PROJECT_CELLS = 18
_DAY_CELLS = 14


class CommandList(Finder[RanCommand]):
    DEFAULT_CSS = "CommandList .whole { height: 25%; padding: 0 1; border-top: solid $foreground 20%; }"
    hint = "⏎ copy · ^o open that moment · tab discarding, or all · esc back"
    placeholder = "Type parts of a command"
    noun = "command"
    without_any = "No agent has run a command."

    def __init__(self, text: str = "", cursor: int = 0, only_discarding: bool = False) -> None:
        super().__init__("Commands", text, cursor)
        self._only_discarding = only_discarding
        self._whole = Static(classes="whole")

    def again(self) -> Stop:
        return CommandList(self.typed, self.rows.cursor, self._only_discarding)

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._whole

    def _name_filter(self) -> None:
        heading = "Commands that threw work away" if self._only_discarding else "Commands"
        self.query_one(".dialog").border_title = literal_line(heading)

    def start(self) -> None:
        self._name_filter()

        def work(env: Environment) -> list[tuple[bytes, RanCommand]]:
            found = list_commands(env, (), Filters(env, subagents=True), limit=None)["commands"]
            env.redactor.document(found)
            return [(fold(ran["command"]), ran) for ran in found]

        self.load(work, self.take, self.rows)

    def arranged(self, matching: list[RanCommand]) -> Sequence[RanCommand]:
        return [ran for ran in matching if ran["discards"]] if self._only_discarding else matching

    def paint(self, row: RanCommand, width: int) -> list[list[Piece]]:
        palette = self.rows.palette
        words = self.typed.split()
        project = clean_line(name_of(row["project"]))[:_PROJECT_CELLS]
        day = day_label(seconds_of(row["lastRun"]), browser_of(self).env.clock())
        right: list[Piece] = [
            (" discards" * row["discards"], palette.error + palette.bold),
            (" failed" * row["failed"], palette.warning),
            (
                f"  {project:>{_PROJECT_CELLS}}{day:>{_DAY_CELLS}}" if width >= _ROOMY_CELLS else f" {day:>9}",
                palette.faint,
            ),
        ]
        room = width - sum(len(text) for text, _ in right) - 1
        line = clean_line(command_line(row, words, max(room, _PROJECT_CELLS)))
        return [spread(highlighted(line, words, palette.text, palette.match), right, width)]

    def moved(self) -> None:
        if not (ran := self.rows.selected):
            self._whole.update(literal(""))
            return
        time = time_label(seconds_of(ran["lastRun"]), browser_of(self).env.clock())
        facts = [ran["source"], name_of(ran["project"]), time, plural(ran["times"], "run")]
        about = literal_line(" · ".join(filter(None, facts)), "$foreground 60%")
        self._whole.update(about + literal("\n" + ran["command"]))

    def on_key(self, event: Key) -> None:
        if event.key == "tab":
            event.stop()
            self._only_discarding = not self._only_discarding
            self.narrow()
            self._name_filter()
        elif event.key == "ctrl+o" and (ran := self.rows.selected):
            self.jump(ran["address"])

    def choose(self) -> None:
        if not (ran := self.rows.selected):
            return
        if is_cut(ran):  # A part of a command could do something else than the whole.
            browser_of(self).say("Only its start is kept here. Open its moment with ^o, and copy it there")
        else:
            browser_of(self).copy(inert(ran["command"]))
