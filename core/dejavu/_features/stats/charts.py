"""Totals drawn as lines of styled text, for the command and for the browser."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from rich.cells import cell_len, set_cell_size

from dejavu._base.ids import short_id
from dejavu._base.paths import name_of
from dejavu._base.text.amounts import dollars, plural, short_count, short_size
from dejavu._base.text.inert import one_line
from dejavu._base.times import local_time
from dejavu._facts.spending import estimate, kinds_of_cost
from dejavu._features.stats.results import Stats
from dejavu._features.stats.totals import METRICS
from dejavu._sessions.cards import project_named

#: Pieces of inert text, each with its style: "", "bold", "dim", "bar", or `source:<name>`.
Line = list[tuple[str, str]]

SHADES = "░▒▓█"
_IDLE = "·"
_WEEKDAYS = ("Mon", "", "Wed", "", "Fri", "", "Sun")
_MARGIN_CELLS = 4
_MAX_WEEKS = 53
_COLUMN_CELLS = 9
_MAX_NAME_CELLS = 34
_MIN_NAME_CELLS = 12
_MIN_BAR_CELLS = 8
_MAX_BAR_CELLS = 40
_WIDE_CELLS = 100
#: A source's, project's, model's or day's totals, of which a chart takes the measure that is asked for.
Row = Mapping[str, Any]


def draw(result: Stats, width: int, today: date, metric: str, rows: int) -> list[Line]:
    """`metric` sets the order and length of the bars, and the calendar's shades."""
    most = {"source": len(result["sources"]), "project": rows, "model": rows}
    blocks = [tables(result, most, width, metric)[1:], top_sessions(result, width), limits(result)]
    return overview(result, width, today, metric) + [line for block in blocks if block for line in ([], *block)]


def top_sessions(result: Stats, width: int, by_id: bool = True) -> list[Line]:
    """A heading, and then a line for each of `topSessions`, which begins with its id or else its agent."""
    sessions = result["topSessions"]
    names = [short_id(session["id"]) if by_id else session["source"] for session in sessions]
    name_cells = min(_MAX_NAME_CELLS, max(map(len, names), default=0))
    measures = ("messages", "tokens", "cost", "bytes") if width >= _WIDE_CELLS else ("tokens", "cost", "bytes")
    room = max(_MIN_NAME_CELLS, width - len(measures) * _COLUMN_CELLS - name_cells - len(" 2026-03-04 "))
    titles = "".join(name.replace("bytes", "disk").rjust(_COLUMN_CELLS) for name in measures)
    lines: list[Line] = [[("Session".ljust(name_cells + len(" 2026-03-04 ") + room), "bold"), (titles, "dim")]]
    for session, name in zip(sessions, names, strict=True):
        about = one_line(f"{name_of(project_named(session))}: {session.get('title') or session['openingPrompt']}")
        about = set_cell_size(about, room - 1) + "…" if cell_len(about) > room else set_cell_size(about, room)
        numbers = "".join(_shown(session, measure).rjust(_COLUMN_CELLS) for measure in measures)
        named = (_fitted(name, name_cells), f"source:{session['source']}")
        lines.append([named, (f" {one_line(session['date']):10} ", "dim"), (about, ""), (numbers, "")])
    return lines if sessions else []


def limits(result: Stats) -> list[Line]:
    lines: list[Line] = [[("Limits", "bold"), (", as last recorded", "dim")]]
    for limit in result["limits"]:
        name = " ".join(dict.fromkeys(filter(None, (limit["source"], limit["name"], limit.get("home")))))
        window = f" of {_window(limit['windowMinutes'])}" if "windowMinutes" in limit else ""
        reset = f", to reset {local_time(limit['resetsAt'])}" if "resetsAt" in limit else ""
        when = (one_line(f"on {local_time(limit['recordedAt'])}{reset}"), "dim")
        lines.append(
            [(one_line(name), f"source:{limit['source']}"), (f" {limit['usedPercent']:g}%{window} used ", ""), when]
        )
    return lines if result["limits"] else []


def _window(minutes: int) -> str:
    """Agents record a minute less at times."""
    hours = round(minutes / 60)
    if not hours or abs(minutes - 60 * hours) > 1:
        return plural(minutes, "minute")
    return plural(hours, "hour") if hours % 24 else plural(hours // 24, "day")


def overview(result: Stats, width: int, today: date, metric: str) -> list[Line]:
    return [*headline(result), [], *calendar(result["days"], width, today, metric)]


def tables(result: Stats, most: dict[str, int], width: int, metric: str) -> list[Line]:
    """For each of `source`, `project` and `model` that is asked for, that many rows, with their columns in line."""
    listed: dict[str, Sequence[Row]] = {
        "source": result["sources"],
        "project": result["projects"],
        "model": result["models"],
    }
    rows = {key: _top(listed[key], metric) for key in most if listed[key]}
    longest = max(cell_len(one_line(row[key])) for key in rows for row in rows[key][: most[key]])
    room = width - len(METRICS) * _COLUMN_CELLS - 1
    name_cells = max(_MIN_NAME_CELLS, min(longest, _MAX_NAME_CELLS, room - _MIN_BAR_CELLS))
    bar_cells = max(0, min(_MAX_BAR_CELLS, room - name_cells))
    return [line for key in rows for line in ([], *_table(key, rows[key], most[key], metric, name_cells, bar_cells))]


def _has(row: Row, metric: str) -> bool:
    """A model has only tokens and their cost."""
    return metric == "cost" or metric in row


def _value(row: Row, metric: str) -> int:
    """A cost is in cents."""
    if metric == "cost":
        return round(100 * float(row.get("costUsd", 0)))
    return int(row["tokens"]["total"] if metric == "tokens" or metric not in row else row[metric])


def _top(rows: Sequence[Row], metric: str) -> Sequence[Row]:
    return sorted(rows, key=lambda row: -_value(row, metric))


def _shown(row: Row, metric: str) -> str:
    if metric == "cost":
        return dollars(row["costUsd"]) if "costUsd" in row else "-"
    if metric not in row:
        return ""
    value = _value(row, metric)
    if metric == "bytes":
        return short_size(value)
    return short_count(value) if value else "-"


def headline(result: Stats) -> list[Line]:
    first: Line = []
    for metric in ("sessions", "messages", "tokens", "bytes"):
        noun = metric.removesuffix("s") if _value(result, metric) == 1 else metric
        first += [(" · ", "dim"), (_shown(result, metric).replace("-", "0"), "bold")]
        first.append((" on disk" if metric == "bytes" else f" {noun}", ""))
    tokens = result["tokens"]
    second = (
        f"Tokens: {short_count(tokens['input'])} input · {short_count(tokens['output'])} output · "
        f"{short_count(tokens['cacheRead'])} cache read · {short_count(tokens['cacheWrite'])} cache write"
    )
    lines = [first[1:], [(second, "dim")]]
    if cost := estimate(result):
        lines.append([(f"At API list prices: {cost}", "dim")])
    if result.get("costUsd", 0) >= 0.01:
        lines.append([(f"Of that: {kinds_of_cost(result['costByKind'])}", "dim")])
    return lines


def _table(key: str, rows: Sequence[Row], most: int, metric: str, name_cells: int, bar_cells: int) -> list[Line]:
    metric = metric if _has(rows[0], metric) else "tokens"
    header: Line = [(key.capitalize().ljust(name_cells + 1 + bar_cells), "bold")]
    for name in METRICS:
        title = name.replace("bytes", "disk") if _has(rows[0], name) else ""
        header.append((title.rjust(_COLUMN_CELLS), "bold" if name == metric else "dim"))
    lines = [header]
    largest = _value(rows[0], metric) or 1
    for row in rows[:most]:
        style = f"source:{row[key]}" if key == "source" else ""
        halves = max(round(2 * bar_cells * _value(row, metric) / largest), bool(_value(row, metric) and bar_cells))
        bar = "━" * (halves // 2) + "╸" * (halves % 2)
        numbers = [(_shown(row, name).rjust(_COLUMN_CELLS), "" if name == metric else "dim") for name in METRICS]
        lines.append([(_fitted(row[key], name_cells) + " ", style), (bar.ljust(bar_cells), style or "bar"), *numbers])
    if len(rows) > most:
        lines.append([(f"and {len(rows) - most} more", "dim")])
    return lines


def _fitted(name: str, cells: int) -> str:
    """A path's end says most."""
    name = one_line(name)
    if cell_len(name) > cells:
        name = "…" + set_cell_size(name[::-1], cells - 1)[::-1]
    return set_cell_size(name, cells)


def calendar(days: Sequence[Row], width: int, today: date, metric: str) -> list[Line]:
    """A column for each week up to today's, or up to the last active one if that is out of view."""
    values = {day["date"]: _value(day, metric) for day in days}
    weeks = max(1, min(_MAX_WEEKS, (width - _MARGIN_CELLS) // 2))
    end = today
    if values and not any(_monday(today, weeks).isoformat() <= day <= today.isoformat() for day in values):
        try:
            end = max(date.fromisoformat(max(values)), date(1971, 1, 1))
        except ValueError:
            pass
    start = _monday(end, weeks)
    shown = [start + timedelta(offset) for offset in range((end - start).days + 1)]
    active = sorted(filter(None, (values.get(day.isoformat(), 0) for day in shown)))
    months = ""
    for week, monday in enumerate(shown[::7]):
        if monday.day <= 7 and len(months) <= 2 * week < 2 * weeks - 2:
            months = months.ljust(2 * week) + f"{monday:%b} "
    lines: list[Line] = [[(" " * _MARGIN_CELLS + months.rstrip(), "dim")]]
    for weekday, label in enumerate(_WEEKDAYS):
        cells = (_cell(values.get(day.isoformat(), 0), active) for day in shown[weekday::7])
        lines.append([(label.ljust(_MARGIN_CELLS), "dim"), *cells])
    busiest = max(shown, key=lambda day: values.get(day.isoformat(), 0))
    legend = f"{' ' * _MARGIN_CELLS}{metric.replace('bytes', 'disk')} a day to {end} "
    note = f" · {len(active)} active" + (f" · most on {busiest}" if active else "")
    return [*lines, [(legend, "dim"), *((shade, "bar") for shade in SHADES), (note, "dim")]]


def _monday(end: date, weeks: int) -> date:
    return end - timedelta(end.weekday() + 7 * (weeks - 1))


def _cell(value: int, active: list[int]) -> tuple[str, str]:
    """Shades are quartiles, so that one huge day does not flatten the rest."""
    if not value:
        return _IDLE + " ", "dim"
    rank = len(SHADES) - 1 if value == active[-1] else len(SHADES) * bisect_left(active, value) // len(active)
    return SHADES[rank] * 2, "bar"
