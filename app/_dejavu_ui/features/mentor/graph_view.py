"""The graph as a tree of Concepts and their Mistakes, with family links as arcs beside it."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.events import Click, MouseScrollDown, MouseScrollUp
from textual.message import Message
from textual.strip import Strip

from _dejavu_ui.features.mentor.arcs import Arc, gutter
from _dejavu_ui.features.mentor.panels import GraphRow, bar
from _dejavu_ui.lines import WHEEL_LINES, LineView, Piece, scroll_thumb, spread, strip, wrapped
from _dejavu_ui.literal import clean_line
from dejavu._features.mentor.graph import SAME_FAMILY_AS
from dejavu._features.mentor.outline import topics_of
from dejavu._features.mentor.results import Graph

_PLAIN, _SELECTED, _NEW = range(3)
_NAMED_RELATED = 3


class GraphView(LineView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "open", id="mentor.open", tooltip="Open a mistake's moment, or a topic's mistakes"),
        Binding("up,k", "move(-1)", "up", show=False),
        Binding("down,j", "move(1)", "down", show=False),
        Binding("pageup", "page(-1)", "page up", show=False),
        Binding("pagedown", "page(1)", "page down", show=False),
        Binding("home", "page(-10000)", "first", show=False),
        Binding("end", "page(10000)", "last", show=False),
    ]

    class Highlighted(Message):
        pass

    class Chosen(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[GraphRow] = []
        self.heading: list[Piece] = []
        #: Shown while there are no rows.
        self.message = "Reading…"
        self.with_bars = False
        self._links: list[tuple[int, int, int]] = []
        self._new: set[int] = set()
        self._cursor = self._top = 0

    @property
    def row(self) -> GraphRow | None:
        return self.rows[self._cursor] if self.rows else None

    def show(self, graph: Graph) -> None:
        """The cursor stays on its node, if that is still there."""
        kept = self.row.id if self.row else ""
        self.rows = [
            GraphRow(topic, mistake, kin)
            for topic in topics_of(graph)
            for mistake, kin in [(None, []), *topic.mistakes]
        ]
        places = {row.id: at for at, row in enumerate(self.rows)}
        family = (edge for edge in graph["edges"] if edge["kind"] == SAME_FAMILY_AS)
        self._links = [(places[edge["source"]], places[edge["target"]], edge["serial"]) for edge in family]
        self._go(places.get(kept, self._cursor if kept else 1))

    def point_out(self, serials: set[int]) -> None:
        """Highlight these links, and bring the newest into view without moving the cursor."""
        self._new = serials
        ends = next((sorted(link[:2]) for link in self._links if link[2] == max(serials, default=0)), None)
        if ends and not self._top <= ends[0] <= ends[1] < self._top + self._page:
            self._top = max(0, min(ends[0] - 1, len(self.rows) - self._page))
        self.redraw()

    @property
    def _page(self) -> int:
        return max(1, self.size.height - 1)

    def _go(self, at: int) -> None:
        self._cursor = max(0, min(at, len(self.rows) - 1))
        top = min(self._top, self._cursor - 1, len(self.rows) - self._page) if self.size.height else 0
        self._top = max(0, top, self._cursor - self._page + 1 if self.size.height else 0)
        self.redraw()
        self.post_message(self.Highlighted())

    def action_move(self, rows: int) -> None:
        self._go(self._cursor + rows)

    def action_page(self, pages: int) -> None:
        self._go(self._cursor + pages * self._page)

    def action_choose(self) -> None:
        self.post_message(self.Chosen())

    def on_resize(self) -> None:
        self._go(self._cursor)

    def on_click(self, click: Click) -> None:
        if click.y and self._top + click.y <= len(self.rows):
            self._go(self._top + click.y - 1)
            if click.chain == 2:
                self.action_choose()

    def on_mouse_scroll_down(self, _: MouseScrollDown) -> None:
        self.action_move(WHEEL_LINES)

    def on_mouse_scroll_up(self, _: MouseScrollUp) -> None:
        self.action_move(-WHEEL_LINES)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        if not self.rows:
            lines = [[], *wrapped([(clean_line(self.message), palette.muted)], width - 4)]
            return [strip([("  ", None), *line], width, palette.page) for line in lines]
        arcs = gutter(
            Arc(min(one, other), max(one, other), _NEW if serial in self._new else int(self._cursor in (one, other)))
            for one, other, serial in self._links
        )
        blank = [(" ", _PLAIN)] * len(next(iter(arcs.values()), ()))
        arc_palette = (palette.faint, palette.secondary + palette.bold, palette.warning + palette.bold)
        fresh = {end for *ends, serial in self._links if serial in self._new for end in ends}
        thumb = scroll_thumb(self._top, self._page, len(self.rows), self._page)
        strips = [strip([(" ", None), *spread(self.heading, [], width - 1)], width, palette.page)]
        for y, at in enumerate(range(self._top, min(len(self.rows), self._top + self._page))):
            left, right = self._row(at, at in fresh)
            lead: list[Piece] = [(glyph, arc_palette[emphasis]) for glyph, emphasis in arcs.get(at, blank)]
            mark = ("▌" if at == self._cursor else " ", palette.primary)
            line = [*spread([mark, *lead, *left], right, width - 2), (" ▐" if y in thumb else "  ", palette.faint)]
            strips.append(strip(line, width, palette.page + palette.selected if at == self._cursor else palette.page))
        return strips

    def _row(self, at: int, is_new: bool) -> tuple[list[Piece], list[Piece]]:
        palette = self.palette
        (topic, mistake, _) = self.rows[at]
        if mistake is None:
            name: list[Piece] = [("● ", palette.primary), (clean_line(topic.concept["name"]), palette.strong)]
            name += [("  deprecated", palette.faint)] if topic.concept["deprecated"] else []
            related = topic.related if len(topic.related) <= _NAMED_RELATED else [f"{len(topic.related)} related"]
            name += [("  ┄ " + clean_line(", ".join(related)), palette.faint)] if related else []
            return name, bar(palette, topic.skill) if self.with_bars and topic.skill else []
        branch = "╰─" if mistake is topic.mistakes[-1][0] else "├─"
        state = ("✓ ", palette.success) if mistake["resolved"] else ("✗ ", palette.error)
        text = (clean_line(mistake["description"]), palette.warning + palette.bold if is_new else palette.text)
        times = f"×{mistake['times']} " if mistake["times"] > 1 else ""
        return [(branch, palette.primary), state, text], [
            (times, palette.warning),
            (mistake["failure_class"], palette.faint),
        ]
