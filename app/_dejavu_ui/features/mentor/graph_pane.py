"""The graph with its skills and details. It follows the graph whichever process writes to it."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.timer import Timer
from textual.widget import Widget

from _dejavu_ui.browser import browser_of
from _dejavu_ui.features.mentor.graph_view import GraphView
from _dejavu_ui.features.mentor.panels import Details, SummaryPanel
from _dejavu_ui.lines import Piece
from _dejavu_ui.literal import clean_line
from dejavu._base.disk import stamp_files
from dejavu._base.text.amounts import plural
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.graph import moment_of, read_graph
from dejavu._features.mentor.learn import learn
from dejavu._features.mentor.memify import memify
from dejavu._features.mentor.results import Graph
from dejavu._features.mentor.store import MISTAKE
from dejavu._search.filters import Filters

_POLL_SECONDS = 0.5
_HIGHLIGHT_SECONDS = 10
_OVERVIEW_MISTAKES = 30
_TOPIC_MISTAKES = 500
_COLUMN_FROM_CELLS = 120
_EMPTY = "Press l to learn from your history which errors recur and what fixed them. Nothing leaves this machine."


class GraphPane(Widget):
    DEFAULT_CSS = """
    GraphPane { layout: horizontal; }
    GraphPane SummaryPanel { width: 54; height: 1fr; }
    GraphPane GraphView { height: 1fr; }
    GraphPane Details { height: 25%; min-height: 5; }
    GraphPane.-narrow { layout: vertical; }
    GraphPane.-narrow SummaryPanel { width: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l", "learn", "learn", id="mentor.learn", tooltip="Learn from the sessions that are new"),
        Binding("m", "memify", "memify", id="mentor.memify", tooltip="Link mistakes of one family"),
        Binding("escape", "all_topics", "all topics", id="mentor.back"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.overview = SummaryPanel()
        self.view = GraphView()
        self.details = Details()
        self._topic: str | None = None
        self._stamp: int | None = None
        self._newest_link: int | None = None
        self._highlight: Timer | None = None
        #: What is being written, and the link that is pointed out; either takes the heading's place.
        self._doing = self._caption = ""
        self._extent = ""

    def compose(self) -> ComposeResult:
        yield self.overview
        yield Vertical(self.view, self.details)

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._follow)

    def on_show(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        is_column = self.overview.is_column = self.size.width >= _COLUMN_FROM_CELLS
        said = self.overview.graph["lines"] if self.overview.graph else []
        self.overview.styles.height = None if is_column else max(0, len(said) - 1)
        self.view.with_bars = not is_column
        self.set_class(not is_column, "-narrow")
        self.overview.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "all_topics" or self._topic is not None

    def _follow(self) -> None:
        if self._doing:
            self._head()
        if self.is_on_screen and stamp_files(GRAPH.path(browser_of(self).env)) != self._stamp:
            self.reload()

    def reload(self) -> None:
        browser = browser_of(self)
        topic = self._topic
        self._stamp = stamp_files(GRAPH.path(browser.env))
        limit = _TOPIC_MISTAKES if topic else _OVERVIEW_MISTAKES
        browser.in_background(lambda: read_graph(browser.env, limit, topic), self._show, self._failed, group="mentor")

    def _failed(self, message: str) -> None:
        if self._topic:  # It has been forgotten meanwhile.
            self.action_all_topics()
        else:
            self.view.rows = []
            self.view.message = message
            self.details.row = None
            self.view.redraw()
            self.details.redraw()

    def _show(self, graph: Graph) -> None:
        if self._topic is None or self.overview.graph is None:
            self.overview.graph = graph
        self.view.show(graph)
        known = graph["newest_link"] if self._newest_link is None else self._newest_link
        self._newest_link = graph["newest_link"]
        if new := [edge for edge in graph["edges"] if edge.get("serial", 0) > known]:
            newest = max(new, key=lambda edge: edge["serial"])
            ends = [node for node in graph["nodes"] if node["id"] in (newest["source"], newest["target"])]
            caption = f"New family link: {ends[0]['concept']} ↔ {ends[1]['concept']} ({ends[0]['failure_class']})"
            self._point_out({edge["serial"] for edge in new}, caption)
        shown = plural(sum(node["kind"] == MISTAKE for node in graph["nodes"]), "mistake")
        self._extent = f"{shown} of {graph['total']['mistakes']:,}, yours or an agent's"
        self._head()
        self.on_resize()

    def _point_out(self, serials: set[int], caption: str) -> None:
        if self._highlight:
            self._highlight.stop()
        self._highlight = self.set_timer(_HIGHLIGHT_SECONDS, lambda: self._point_out(set(), "")) if serials else None
        self._caption = caption
        self.view.point_out(serials)
        self._head()

    def _head(self) -> None:
        palette = self.view.palette
        notice = self._caption or self._doing
        legend = [
            ("  ✗", palette.error),
            (" open", palette.faint),
            ("  ✓", palette.success),
            (" resolved", palette.faint),
        ]
        legend += [("  ╭─", palette.secondary), (" same family", palette.faint)]
        usual: list[Piece] = [(self._extent, palette.muted), *legend]
        self.view.heading = [(clean_line(notice), palette.warning + palette.bold)] if notice else usual
        self.view.message = self._doing or _EMPTY
        self.view.redraw()

    def on_graph_view_highlighted(self) -> None:
        self.details.row = self.view.row
        self.details.redraw()

    def on_graph_view_chosen(self) -> None:
        browser = browser_of(self)
        row = self.view.row
        if row and (mistake := row.mistake):
            browser.in_background(
                lambda: moment_of(browser.env, mistake["key"]),
                lambda moment: browser.open_session(moment.session, moment.event, position=moment.position),
            )
        elif row:
            self._choose_topic(row.topic.concept["name"])

    def action_all_topics(self) -> None:
        self._choose_topic(None)

    def _choose_topic(self, topic: str | None) -> None:
        self._topic = topic
        self.refresh_bindings()
        self.reload()

    def action_learn(self) -> None:
        browser = browser_of(self)
        env = browser.fresh_env()

        def progress(what: str, done: int, total: int) -> None:
            self._doing = f"{what}: {done:,} of {total:,} sessions" if total else f"{what}…"

        env.progress = progress

        def work() -> str:
            result = learn(env, Filters(env, subagents=True))
            skipped = (
                f" {plural(len(result['skippedStores']), 'store')} could not be read."
                if result["skippedStores"]
                else ""
            )
            return f"Read {plural(result['read'], 'session')}: {plural(result['new'], 'new mistake')}.{skipped}"

        self._write("Learning…", work)

    def action_memify(self) -> None:
        env = browser_of(self).env
        self._write("Linking…", lambda: f"Found {plural(len(memify(env)['edges']), 'new link')}.")

    def _write(self, doing: str, work: Callable[[], str]) -> None:
        def done(message: str) -> None:
            self._doing = ""
            browser_of(self).say(message)
            self.reload()

        if not self._doing:
            self._doing = doing
            self._head()
            browser_of(self).in_background(work, done, done)
