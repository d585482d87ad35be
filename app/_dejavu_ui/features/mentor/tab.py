"""Shows the lessons or the graph, and learns what is new whenever it is opened."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from _dejavu_ui.features.mentor.graph_pane import GraphPane
from _dejavu_ui.features.mentor.lessons_pane import LessonsPane
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.learn import catch_up
from dejavu._features.mentor.store import is_demo


class MentorTab(Widget):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+g", "other_view", "lessons/graph", tooltip="The lessons or the graph", id="mentor.view"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.lessons = LessonsPane()
        self.graph = GraphPane()
        self.graph.display = False
        self._is_learning = False

    def compose(self) -> ComposeResult:
        yield self.lessons
        yield self.graph

    def on_mount(self) -> None:
        browser = browser_of(self)

        def has_demo() -> bool:
            with GRAPH.read(browser.env) as connection:
                return is_demo(connection)

        # The demo has no transcripts, and so no lessons.
        browser.in_background(has_demo, lambda demo: self.action_other_view() if demo else None)

    def on_show(self) -> None:
        self.lessons.reload()
        if self._is_learning:
            return
        browser = browser_of(self)
        env = browser.fresh_env()

        def progress(what: str, done: int, total: int) -> None:
            self.app.call_from_thread(self.lessons.tell, f"{what}: {done:,} of {total:,} sessions")

        def finish(problem: str | None) -> None:
            self._is_learning = False
            self.lessons.tell(problem or "")
            self.lessons.reload()

        env.progress = progress
        self._is_learning = True
        browser.in_background(lambda: catch_up(env), finish, finish)

    def reload(self) -> None:
        (self.graph if self.graph.display else self.lessons).reload()

    def action_other_view(self) -> None:
        self.graph.display = self.lessons.display
        self.lessons.display = not self.graph.display
        if self.graph.display:
            self.graph.view.focus()
        else:
            self.lessons.box.focus()
            self.lessons.reload()
