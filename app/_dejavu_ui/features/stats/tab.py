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
from _dejavu_ui.features.stats.periods import PeriodDialog, last_months
from _dejavu_ui.lines import WHEEL_LINES, LineView, Piece, cells, clipped, scroll_thumb, spread, strip
from _dejavu_ui.literal import clean_line, literal_line
from dejavu._base.periods import period_of
from dejavu._base.projects import short_names
from dejavu._base.text.amounts import plural
from dejavu._base.times import is_day
from dejavu._features.browser.periods import ALL_TIME, Period
from dejavu._features.browser.query import written
from dejavu._features.stats import charts
from dejavu._features.stats.results import Stats, TopSession
from dejavu._features.stats.totals import METRICS, stats
from dejavu._search.filters import Filters

_MARGIN_CELLS = 2
_GUTTER_CELLS = 6
#: From this width the projects stand beside the sources.
_TWO_COLUMNS_CELLS = 138
_PROJECTS = 30
_MODELS = 10
_HEADING_LINES = 2
_RANKING_CELLS = 150
_RANKINGS = {
    "cost": "Dearest sessions",
    "tokens": "Most tokens",
    "bytes": "Largest on disk",
    "messages": "Most messages",
}


class StatsTab(LineView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,m", "measure(1)", "measure", key_display="←→", id="stats.next_measure"),
        Binding("left", "measure(-1)", "previous measure", show=False, id="stats.previous_measure"),
        Binding(
            "enter",
            "choose",
            "open",
            tooltip="Open the selected session, or list those of a project, agent, model or day",
            id="stats.sessions",
        ),
        Binding("p", "period", "period", id="stats.period"),
        Binding("r", "reload", "count again", show=False, id="stats.reload"),
        Binding("down,j", "step(1)", "down", show=False, id="stats.down"),
        Binding("up,k", "step(-1)", "up", show=False, id="stats.up"),
        Binding("pagedown,space", "scroll(15)", "next page", show=False, id="stats.page_down"),
        Binding("pageup", "scroll(-15)", "previous page", show=False, id="stats.page_up"),
    ]

    def __init__(self) -> None:
        super().__init__()
        #: "" until the first count shows whether anything has a price.
        self._metric = ""
        self._period = ALL_TIME
        #: Those in which a count has found a session.
        self._months: set[str] = set()
        #: What the result's sessions are ranked by, the selected one, and the line of the first.
        self._ranked_by = ""
        self._cursor: int | None = None
        self._ranks_from = 0
        self._result: Stats | None = None
        self._message = ""
        self._top = 0
        #: A count that is asked for during the first one waits for it, and then finds the cache filled.
        self._counting = threading.Lock()

    def on_show(self) -> None:
        self._count()

    def reload(self) -> None:
        """What was counted before may name a session that is now excluded, or show what is now masked."""
        self._result = None
        self._months = set()
        if self.display:
            self._count()

    def _count(self) -> None:
        browser = browser_of(self)
        env = browser.env.fresh()
        env.progress = lambda what, done, total: self._tell(f"{what}… {done:,}/{total:,}" if total else f"{what}…")
        filters = Filters(env, since=self._period.since, until=self._period.until, subagents=True, local_days=True)
        by = self._metric or "cost"

        def count() -> Stats:
            with self._counting:
                result = stats(env, filters, local_days=True, by=by)
            env.redactor.document(result)
            return result

        self._tell("Counting…")
        browser.in_background(count, lambda result: self._take(result, by), self._tell, group="stats")

    def _tell(self, message: str) -> None:
        """Also called from the counting thread."""
        self._message = message
        self.call_later(self.redraw)

    def _take(self, result: Stats, by: str) -> None:
        self._metric = self._metric or ("cost" if "costUsd" in result else METRICS[0])
        months = {day["date"][:7] for day in result["days"] if is_day(day["date"])}
        self._months.update(month for month in months if period_of(month, 0))
        is_by_cost = by in ("cost", "sessions")
        self._ranked_by = ("cost" if "costUsd" in result else "tokens") if is_by_cost else by
        self._result = result
        skipped = len(result["skippedStores"])
        self._tell(f"{plural(skipped, 'store')} not read; see dejavu doctor" if skipped else "")

    def action_reload(self) -> None:
        self._count()

    def action_measure(self, step: int) -> None:
        self._metric = METRICS[(METRICS.index(self._metric or "cost") + step) % len(METRICS)]
        self._cursor = None
        self._count()

    def action_period(self) -> None:
        browser = browser_of(self)
        browser.push_screen(PeriodDialog(self._months or last_months(browser.env.clock())), self._take_period)

    def _take_period(self, period: Period | None) -> None:
        if period:
            self._period = period
            self._result = self._cursor = None
            self._top = 0
            self._count()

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
            browser_of(self).search(f"{chosen} {self._period.filters}")

    @property
    def _ranked(self) -> list[TopSession]:
        return self._result["topSessions"] if self._result else []

    def action_choose(self) -> None:
        if self._cursor is not None and self._cursor < len(self._ranked):
            browser_of(self).open_overview(self._ranked[self._cursor]["path"])
            return
        if choices := [(literal_line(query), query) for query in dict.fromkeys(self._filters().values())]:
            browser_of(self).push_screen(Choose("Sessions of", choices), self._list_sessions)

    def on_click(self, event: Click) -> None:
        """A table's row starts with its name, which may have lost its start."""
        rank = event.y - _HEADING_LINES + self._top - self._ranks_from
        if event.y >= _HEADING_LINES and 0 <= rank < len(self._ranked):
            self._cursor = rank
            self.action_choose()
            return
        inner = self.size.width - 2 * _MARGIN_CELLS
        text = self.render_line(event.y).text
        if inner >= _TWO_COLUMNS_CELLS and event.x >= self.size.width // 2:
            text = text[self.size.width // 2 :]
        shown = re.split(r"  | [━╸]", text.strip())[0]
        for name, query in self._filters().items():
            if shown == name or (shown.startswith("…") and name.endswith(shown[1:])):
                self._list_sessions(query)
                return

    def action_step(self, way: int) -> None:
        """Through the ranked sessions, and beyond them through the page."""
        if self._cursor is None and way > 0 and not self._top and self._ranked:
            self._cursor = 0
        elif self._cursor is not None and self._cursor + way < len(self._ranked) and self._is_cursor_in_view:
            self._cursor = self._cursor + way if self._cursor + way >= 0 else None
            self._top = min(self._top, self._ranks_from + self._cursor) if self._cursor else 0
        else:
            self._top += way
        if way > 0 and self._cursor is not None:
            self._top = max(self._top, self._ranks_from + self._cursor + _HEADING_LINES + 1 - self.size.height)
        self.redraw()

    def action_scroll(self, lines: int) -> None:
        self._top += lines
        self._cursor = None
        self.redraw()

    @property
    def _is_cursor_in_view(self) -> bool:
        return self._cursor is not None and self._ranks_from + self._cursor >= self._top

    def on_mouse_scroll_down(self) -> None:
        self.action_scroll(WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.action_scroll(-WHEEL_LINES)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        inner = max(1, width - 2 * _MARGIN_CELLS)
        heading = [self._choices(inner), []]
        body = self._body(inner)
        room = height - len(heading)
        self._top = max(0, min(self._top, len(body) - room))
        thumb = scroll_thumb(self._top, room, len(body), room)
        lines = [*heading, *body[self._top : self._top + room]]
        selected = None if self._cursor is None else _HEADING_LINES + self._ranks_from + self._cursor - self._top
        drawn = []
        for y, line in enumerate(lines):
            is_selected = y == selected and y >= _HEADING_LINES
            edge = " ▐" if y - _HEADING_LINES in thumb else ""
            pieces = [("▌ " if is_selected else "  ", palette.primary), *spread(line, [], inner), (edge, palette.rule)]
            drawn.append(strip(pieces, width, palette.page + palette.selected if is_selected else palette.page))
        return drawn

    def _choices(self, width: int) -> list[Piece]:
        palette = self.palette

        def row(names: list[str], chosen: str) -> list[Piece]:
            marked = [(f"[{name}]", palette.key) if name == chosen else (f" {name} ", palette.faint) for name in names]
            return [(text.replace("bytes", "disk"), style) for text, style in marked]

        choices = [
            *row(list(METRICS), self._metric),
            ("  ", None),
            (f"[{clean_line(self._period.label)}]", palette.key),
        ]
        return spread(choices, [(clean_line(self._message), palette.warning)] if self._result else [], width)

    def _body(self, width: int) -> list[list[Piece]]:
        result = self._result
        metric = self._metric
        if result is None:
            waiting = "The first count reads every session once. Later ones read only what is new."
            return [[(clean_line(self._message), self.palette.strong)], [], [(waiting, self.palette.muted)]]
        if not result["sources"]:
            return [[("No sessions in this period.", self.palette.muted)]]
        now = browser_of(self).env.clock()
        until = period_of(self._period.until or "", now)
        last_day = datetime.fromtimestamp(min(now, until[1] - 1) if until else now).date()
        headline = charts.headline(result)
        limits = charts.limits(result)
        lines = [*headline, [], *limits, *[[]] * bool(limits)]
        if ranking := charts.top_sessions(result, min(width, _RANKING_CELLS), by_id=False):
            title = _RANKINGS[self._ranked_by]
            hint = "  ↓ selects one".ljust(len(ranking[0][0][0]) - len(title))
            ranking[0][:1] = [(title, "bold"), (hint, "dim")]
            self._ranks_from = len(lines) + 1
            lines += [*ranking, []]
        lines += charts.calendar(result["days"], width, last_day, metric)
        if width < _TWO_COLUMNS_CELLS:
            most = {"source": _PROJECTS, "project": _PROJECTS, "model": _PROJECTS}
            return self._styled(lines + charts.tables(result, most, width, metric))
        half = (width - _GUTTER_CELLS) // 2
        left = self._styled(charts.tables(result, {"source": _PROJECTS, "model": _MODELS}, half, metric))
        right = self._styled(charts.tables(result, {"project": _PROJECTS}, half, metric))
        columns = [
            [*clipped(one, half), (" " * (max(0, half - cells(one)) + _GUTTER_CELLS), None), *other]
            for one, other in zip_longest(left, right, fillvalue=list[Piece]())
        ]
        return self._styled(lines) + columns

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
