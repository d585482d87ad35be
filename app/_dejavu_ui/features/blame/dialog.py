"""The file's lines, and below them why the line under the cursor is there."""

from textual.app import ComposeResult
from textual.events import Key
from textual.widgets import Static

from _dejavu_ui.browser import browser_of
from _dejavu_ui.code.listing import Listing
from _dejavu_ui.features.files.stop import Stop
from _dejavu_ui.labels import day_label
from _dejavu_ui.lines import Piece, spread
from _dejavu_ui.literal import clean_line, literal, literal_line
from _dejavu_ui.rows import RowList
from dejavu._base.environment import Environment
from dejavu._features.blame.lines import blame_file
from dejavu._features.blame.results import FileBlame, Range
from dejavu._features.browser.periods import seconds_of

#: A line's number, and the run that it belongs to.
Line = tuple[int, Range]

_MOST_MARGIN_CELLS = 44
_DAY_CELLS = 13
#: More than any screen is wide.
_SHOWN_CHARS = 1000


class BlameDialog(Stop):
    DEFAULT_CSS = """
    BlameDialog RowList { height: 1fr; }
    BlameDialog .why { height: 6; border-top: solid $foreground 20%; text-wrap: nowrap; text-overflow: ellipsis; }
    """
    hint = "n N next, previous session · t versions · ⏎ open that moment · esc back"

    def __init__(self, path: str, line: int = 1) -> None:
        super().__init__(path)
        self._path = path
        self._first_line = line
        self._lines: RowList[Line] = RowList(self._paint, self._explain, self._open)
        self._lines.has_gaps = False
        self._lines.without_rows = ["Looking for the sessions behind each line…"]
        self._why = Static(classes="why")
        self._code = Listing((), "")

    def compose_body(self) -> ComposeResult:
        yield self._lines
        yield self._why

    def again(self) -> Stop:
        return BlameDialog(self._path, self._lines.cursor + 1)

    def start(self) -> None:
        def work(env: Environment) -> FileBlame:
            env.redactor.document(result := blame_file(env, self._path))
            return result

        self.load(work, self._take, self._lines)

    def _take(self, result: FileBlame) -> None:
        lines = [(number, run) for run in result["ranges"] for number in range(run["start"], run["end"] + 1)]
        texts = [text[:_SHOWN_CHARS] for run in result["ranges"] for text in run["text"]]
        self._code = Listing(texts, result["path"])
        self._lines.show(lines, 1, ["The file is empty."], self._first_line - 1)

    def _paint(self, line: Line, width: int) -> list[list[Piece]]:
        number, run = line
        palette = self._lines.palette
        author = run.get("session")
        margin: list[Piece] = []
        day = ""
        if author and number in (run["start"], self._lines.top + 1):
            margin = [(clean_line(author.get("title") or author["openingPrompt"]), palette.text)]
            day = day_label(seconds_of(run.get("timestamp", "")), browser_of(self).env.clock())
        rule: Piece = (" ┃", palette.source(author["source"])) if author else (" │", palette.rule)
        left = spread(
            margin, [(day if width > 8 * _DAY_CELLS else "", palette.faint)], min(_MOST_MARGIN_CELLS, width // 4)
        )
        label = f" {number:{len(str(len(self._lines.rows)))}} "
        return [[*left, rule, (label, palette.faint), *self._code.line(number - 1, palette)]]

    def _explain(self) -> None:
        if not (line := self._lines.selected):
            return
        run = line[1]
        commit = "unknown" if "commitUnknown" in run else "not committed"
        if "commit" in run:
            commit = f"{run['commit'][:7]} {run.get('subject', '')}"
        facts = {
            "Asked": run.get("prompt", ""),
            "Then": run.get("goAhead", ""),
            "Said": run.get("reply", ""),
            "Evidence": run.get("evidence", "No session's edit explains this line."),
            "Commit": commit,
        }
        rows = [literal(f"{name:9}", "$foreground 60%") + literal_line(text) for name, text in facts.items() if text]
        self._why.update(literal("\n").join(rows))

    def on_key(self, event: Key) -> None:
        if event.key == "enter":
            event.stop()
            self._open()
        elif event.character in ("n", "N"):
            self._to_next_session(1 if event.character == "n" else -1)
        elif event.character == "t":
            from _dejavu_ui.features.files.timeline import Timeline

            self.app.push_screen(Timeline(self._path))
        else:
            self._lines.steer(event)

    def _to_next_session(self, way: int) -> None:
        cursor = self._lines.cursor
        starts = [number - 1 for number, run in self._lines.rows if number == run["start"] and "session" in run]
        further = [at for at in starts[::way] if (at - cursor) * way > 0]
        self._lines.move(further[0] - cursor if further else 0)

    def _open(self) -> None:
        line = self._lines.selected
        if line and (author := line[1].get("session")):
            self.jump(line[1].get("address") or author["path"], line[1].get("event"))
