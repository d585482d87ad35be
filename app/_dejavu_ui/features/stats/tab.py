"""The totals of `dejavu stats`, in local days, for a period and a measure that keys change."""

import re
import threading
from datetime import datetime
from itertools import zip_longest
from typing import ClassVar

from rich.style import Style
from textual.binding import Binding, BindingType
from textual.events import Click
from textual.strip import Strip

from _dejavu_ui.browser import browser_of
from _dejavu_ui.dialogs import Choose
from _dejavu_ui.lines import LineView, Piece, cells, clipped, scroll_thumb, spread, strip
from _dejavu_ui.literal import clean_line, literal_line
from dejavu._base.projects import short_names
from dejavu._base.text.amounts import plural
from dejavu._features.browser.query import written
from dejavu._features.stats import charts
from dejavu._features.stats.results import Stats
from dejavu._features.stats.totals import METRICS, stats
from dejavu._search.filters import Filters

_PERIODS = {"all time": None, "90 days": "90d", "30 days": "30d", "7 days": "7d"}
_MARGIN_CELLS = 2
_GUTTER_CELLS = 6
#: From this width the projects stand beside the sources.
_TWO_COLUMNS_CELLS = 138
_PROJECTS = 30
_MODELS = 10
_ALL_CHOICES_CELLS = 84
_WHEEL_LINES = 3


class StatsTab(LineView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,m", "measure(1)", "measure", key_display="←→", id="stats.next_measure"),
        Binding("left", "measure(-1)", "previous measure", show=False, id="stats.previous_measure"),
        Binding(
            "enter",
            "choose",
            "sessions",
            tooltip="List the sessions of a project, agent, model or day",
            id="stats.sessions",
        ),
        Binding("p", "period", "period", id="stats.period"),
        Binding("r", "reload", "count again", id="stats.reload"),
        Binding("down,j", "scroll(1)", "scroll down", show=False, id="stats.down"),
        Binding("up,k", "scroll(-1)", "scroll up", show=False, id="stats.up"),
        Binding("pagedown,space", "scroll(15)", "next page", show=False, id="stats.page_down"),
        Binding("pageup", "scroll(-15)", "previous page", show=False, id="stats.page_up"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._metric = METRICS[0]
        self._period = next(iter(_PERIODS))
        self._result: Stats | None = None
        self._message = ""
        self._top = 0
        #: A count that is asked for during the first one waits for it, and then finds the cache filled.
        self._counting = threading.Lock()

    def on_show(self) -> None:
        self.reload()

    def reload(self) -> None:
        if not self.display:
            return
        browser = browser_of(self)
        since = _PERIODS[self._period]
        env = browser.env.fresh()
        env.progress = lambda what, done, total: self._tell(f"{what}… {done:,}/{total:,}" if total else f"{what}…")
        filters = Filters(env, since=since, subagents=True)

        def count() -> Stats:
            with self._counting:
                return stats(env, filters, local_days=True)

        self._tell("Counting…")
        browser.in_background(count, self._take, self._tell, group="stats")

    def _tell(self, message: str) -> None:
        """Also called from the counting thread."""
        self._message = message
        self.call_later(self.redraw)

    def _take(self, result: Stats) -> None:
        self._result = result
        skipped = len(result["skippedStores"])
        self._tell(f"{plural(skipped, 'store')} not read; see dejavu doctor" if skipped else "")

    def action_reload(self) -> None:
        self.reload()

    def action_measure(self, step: int) -> None:
        self._metric = METRICS[(METRICS.index(self._metric) + step) % len(METRICS)]
        self.redraw()

    def action_period(self) -> None:
        periods = list(_PERIODS)
        self._period = periods[(periods.index(self._period) + 1) % len(periods)]
        self.reload()

    def _filters(self) -> dict[str, str]:
        """By each row's name, the filter that lists its sessions."""
        result = self._result
        if not result:
            return {}
        names = short_names(row["project"] for row in result["projects"])
        return {
            **{project: written("project", name) for project, name in names.items()},
            **{row["source"]: written("source", row["source"]) for row in result["sources"]},
            **{row["model"]: written("model", row["model"]) for row in result["models"]},
            **{row["date"]: written("on", row["date"]) for row in reversed(result["days"])},
        }

    def _list_sessions(self, chosen: str | None) -> None:
        if chosen:
            since = _PERIODS[self._period]
            browser_of(self).search(f"{chosen} since:{since} " if since else f"{chosen} ")

    def action_choose(self) -> None:
        choices = [(literal_line(query), query) for query in dict.fromkeys(self._filters().values())]
        browser_of(self).push_screen(Choose("Sessions of", choices), self._list_sessions)

    def on_click(self, event: Click) -> None:
        """A table's row starts with its name, which may have lost its start."""
        inner = self.size.width - 2 * _MARGIN_CELLS
        text = self.render_line(event.y).text
        if inner >= _TWO_COLUMNS_CELLS and event.x >= self.size.width // 2:
            text = text[self.size.width // 2 :]
        shown = re.split(r"  | [━╸]", text.strip())[0]
        for name, query in self._filters().items():
            if shown == name or (shown.startswith("…") and name.endswith(shown[1:])):
                self._list_sessions(query)
                return

    def action_scroll(self, lines: int) -> None:
        self._top += lines
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_scroll(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.action_scroll(-_WHEEL_LINES)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        inner = max(1, width - 2 * _MARGIN_CELLS)
        heading = [self._choices(inner), []]
        body = self._body(inner)
        room = height - len(heading)
        self._top = max(0, min(self._top, len(body) - room))
        thumb = scroll_thumb(self._top, room, len(body), room)
        lines = [*heading, *body[self._top : self._top + room]]
        return [
            strip(
                [
                    (" " * _MARGIN_CELLS, None),
                    *spread(line, [], inner),
                    (" ▐" if y - len(heading) in thumb else "", palette.rule),
                ],
                width,
                palette.page,
            )
            for y, line in enumerate(lines)
        ]

    def _choices(self, width: int) -> list[Piece]:
        palette = self.palette

        def row(names: list[str], chosen: str) -> list[Piece]:
            marked = [(f"[{name}]", palette.key) if name == chosen else (f" {name} ", palette.faint) for name in names]
            return [(text.replace("bytes", "disk"), style) for text, style in marked]

        periods = list(_PERIODS) if width >= _ALL_CHOICES_CELLS else [self._period]
        choices = [*row(list(METRICS), self._metric), ("  ", None), *row(periods, self._period)]
        return spread(choices, [(clean_line(self._message), palette.warning)], width)

    def _body(self, width: int) -> list[list[Piece]]:
        result = self._result
        metric = self._metric
        if result is None:
            waiting = "The first count reads every session once. Later ones read only what is new."
            return [[(clean_line(self._message), self.palette.strong)], [], [(waiting, self.palette.muted)]]
        if not result["sources"]:
            return [[("No sessions in this period.", self.palette.muted)]]
        today = datetime.fromtimestamp(browser_of(self).env.clock()).date()
        if width < _TWO_COLUMNS_CELLS:
            return self._styled(charts.draw(result, width, today, metric, _PROJECTS))
        half = (width - _GUTTER_CELLS) // 2
        left = self._styled(charts.tables(result, {"source": _PROJECTS, "model": _MODELS}, half, metric))
        right = self._styled(charts.tables(result, {"project": _PROJECTS}, half, metric))
        columns = [
            [*clipped(one, half), (" " * (max(0, half - cells(one)) + _GUTTER_CELLS), None), *other]
            for one, other in zip_longest(left, right, fillvalue=list[Piece]())
        ]
        return self._styled(charts.overview(result, width, today, metric)) + columns

    def _styled(self, lines: list[charts.Line]) -> list[list[Piece]]:
        palette = self.palette
        styles: dict[str, Style] = {
            "": palette.text,
            "bold": palette.strong,
            "dim": palette.faint,
            "bar": palette.primary,
        }

        def piece(text: str, style: str) -> Piece:
            if text[:1] in charts.SHADES and style == "bar" and not self.app.no_color and len(set(text)) == 1:
                return "■ "[: len(text)], palette.heat[charts.SHADES.index(text[0])]
            return text, styles.get(style) or palette.source(style.removeprefix("source:"))

        return [[piece(text, style) for text, style in line if text] for line in lines]
