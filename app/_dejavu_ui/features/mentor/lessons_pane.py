"""The lessons as a list that can be searched and limited to a project."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import Key
from textual.strip import Strip
from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from _dejavu_ui.lines import LineView, Piece, clipped, spread, strip, wrapped
from _dejavu_ui.literal import clean_line
from _dejavu_ui.rows import RowList
from _dejavu_ui.sessions.arrangement import SPLIT_CELLS
from _dejavu_ui.sessions.query_box import LineInput, PromptSign
from dejavu._base.paths import name_of
from dejavu._features.mentor import report
from dejavu._features.mentor.report import Lesson, LessonBook
from dejavu._features.mentor.wording import how_often


class LessonsPane(Widget):
    DEFAULT_CSS = """
    LessonsPane > .scope { height: 1; }
    LessonsPane > .panes { height: 1fr; layout: horizontal; }
    LessonsPane RowList { width: 3fr; height: 1fr; }
    LessonsPane .lesson { width: 2fr; height: 1fr; }
    LessonsPane.-narrow > .panes { layout: vertical; }
    LessonsPane.-narrow RowList { width: 1fr; }
    LessonsPane.-narrow .lesson { width: 1fr; height: 8; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", tooltip="Open the lesson's moment", priority=True, id="mentor.lesson"),
        Binding("tab", "project(1)", "project", tooltip="The next project", priority=True, id="mentor.project"),
        Binding("shift+tab", "project(-1)", "previous project", show=False, priority=True),
        Binding("escape", "clear", "clear", tooltip="Clear the search, then the project", id="mentor.clear"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.box = LineInput("Search the errors, their fixes and your instructions", lambda _: self._show())
        self.list: RowList[Lesson] = RowList(self._row, self._moved, self.action_open)
        self.list.has_gaps = False
        self._scope = _Lines("scope")
        self._details = _Lines("lesson")
        self._book: LessonBook | None = None
        #: "" stands for every project.
        self._project = ""
        self._projects = [""]
        self._doing = "Reading…"

    def compose(self) -> ComposeResult:
        yield Widget(PromptSign(), self.box, classes="input-line")
        yield self._scope
        yield Widget(self.list, self._details, classes="panes")

    def on_resize(self) -> None:
        self.list.has_divider = self.size.width >= SPLIT_CELLS
        self.set_class(not self.list.has_divider, "-narrow")

    def on_key(self, event: Key) -> None:
        self.list.steer(event)

    def tell(self, doing: str) -> None:
        self._doing = doing
        self._show(self.list.cursor)

    def reload(self) -> None:
        browser = browser_of(self)
        project = self._project

        def take(book: LessonBook) -> None:
            self._book = book
            if not project:
                self._projects = ["", *book.projects_by_cost()]
            self._show(self.list.cursor)

        browser.in_background(lambda: LessonBook(browser.env, project), take, group="lessons")

    def action_project(self, step: int) -> None:
        at = self._projects.index(self._project) if self._project in self._projects else 0
        self._project = self._projects[(at + step) % len(self._projects)]
        self.list.cursor = 0
        self.reload()

    def action_clear(self) -> None:
        if self.box.value:
            self.box.set("")
        elif self._project:
            self.action_project(-self._projects.index(self._project))

    def action_open(self) -> None:
        browser = browser_of(self)
        book = self._book
        if book and (lesson := self.list.selected):
            browser.in_background(
                lambda: book.moment(lesson),
                lambda moment: browser.open_session(moment.session, moment.event, position=moment.position),
            )

    def _show(self, cursor: int = 0) -> None:
        if not self.is_mounted:
            return
        palette = self.list.palette
        lessons = self._book.lessons if self._book else []
        rows = [lesson for lesson in lessons if report.mentions(lesson, self.box.value)]
        nothing = "No lesson holds those words" if lessons else "No lessons yet: no fix or instruction has recurred"
        self.list.show(rows, 2, [clean_line(self._doing or nothing)], cursor)
        name = clean_line(name_of(self._project)) or "All projects"
        count = (f"  {len(rows)} of {len(lessons)} lessons, the costliest first  ", palette.muted)
        self._scope.show([[(name, palette.strong), count, (clean_line(self._doing), palette.warning)]])

    def _row(self, lesson: Lesson, width: int) -> list[list[Piece]]:
        palette = self.list.palette
        if "error" in lesson:
            head = [("✗ ", palette.error), (clean_line(lesson["error"]), palette.text)]
            below = "; ".join(lesson["steps"])
            ink = palette.success
        else:
            head = [("❯ ", palette.primary), (clean_line(lesson["text"]), palette.text)]
            below = f"you said so, last on {lesson['dates'][0]}"
            ink = palette.faint
        project = clean_line(name_of(next(iter(lesson["projects"]), "")))
        return [
            spread(head, [(f"×{lesson['times']} ", palette.warning)], width),
            spread([(f"  {clean_line(below)}", ink)], [(f"{project} ", palette.faint)], width),
        ]

    def _moved(self) -> None:
        palette = self.list.palette
        lesson = self.list.selected
        lines: list[list[Piece]] = []
        if lesson and "error" in lesson:
            lines.append([(clean_line(lesson["error"]), palette.error)])
            lines += [[("Fix  ", palette.success), (clean_line(step), palette.text)] for step in lesson["steps"]]
            lines.append([("From ", palette.faint), (clean_line(lesson["command"]), palette.muted)])
        elif lesson:
            lines.append([(clean_line(lesson["text"]), palette.strong)])
        if lesson:
            lines += [[("Also ", palette.faint), (clean_line(other), palette.muted)] for other in lesson["also"]]
            lines.append([("Seen ", palette.faint), (how_often(lesson), palette.muted)])
        self._details.show([[], *lines])


class _Lines(LineView):
    def __init__(self, role: str) -> None:
        super().__init__()
        self.add_class(role)
        self._lines: list[list[Piece]] = []

    def show(self, lines: list[list[Piece]]) -> None:
        self._lines = lines
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        rows = [row for line in self._lines for row in (wrapped(line, width - 3) if line else [[]])]
        return [strip([(" ", None), *clipped(row, width - 1)], width, self.palette.page) for row in rows[:height]]
