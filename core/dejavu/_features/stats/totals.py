"""`stats`: the totals, by source, project, model and day."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from dejavu._base.environment import Environment
from dejavu._base.model import Json, Session
from dejavu._base.times import to_epoch
from dejavu._features.stats.counting import Counting
from dejavu._features.stats.tally import COLUMNS
from dejavu._index.derived import Derived
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._sources.discovery import Groups

METRICS = ("messages", "sessions", "tokens", "bytes")
_TOKENS = ("input", "output", "cacheRead", "cacheWrite")


class _Total:
    __slots__ = ("sessions", "subagents", "size", "sums")

    def __init__(self) -> None:
        self.sessions = self.subagents = self.size = 0
        self.sums = [0] * COLUMNS

    def add(self, rows: list[list[int]], session: Session | None = None) -> None:
        self.sums = [sum(column) for column in zip(self.sums, *rows, strict=True)]
        if session:
            self.sessions += not session.subagent and not session.superseded
            self.subagents += session.subagent

    def tokens(self) -> Json:
        return dict(zip(_TOKENS, self.sums[2:], strict=True)) | {"total": sum(self.sums[2:])}

    def as_json(self) -> Json:
        counts = {"sessions": self.sessions, "subagents": self.subagents, "messages": self.sums[0] + self.sums[1]}
        return counts | {"prompts": self.sums[0], "tokens": self.tokens(), "bytes": self.size}


def stats(env: Environment, filters: Filters, local_days: bool = False) -> Json:
    """A session is counted on each day on which it was active, and its bytes on the last of them."""

    def question(view: IndexView) -> list[Session]:
        return [session for session in view.all() if session.messages]

    # Sessions outside the filters are counted too, since they may be what a fork inside them has copied.
    sessions, refreshed = query_index(env, filters.sources, question, use_index=filters.use_index, needs_store=False)
    day_of = cache(local_day if local_days else _utc_day)
    groups = Groups(env.home)
    overall = _Total()
    sources, projects, days, models = (defaultdict[str, _Total](_Total) for _ in range(4))
    with Derived(env, filters.use_index) as derived:
        counting = Counting(env, derived, sessions)
        for session, sums in counting.own_sums():
            by_day: dict[str, list[list[int]]] = {}
            for (hour, model), row in sums.items() if filters.admits(session) else ():
                hour = hour or session.last_active[:13]
                if filters.covers(hour):
                    by_day.setdefault(day_of(hour), []).append(row)
                    if any(row[2:]):
                        models[model].add([row])
            is_all_copied = not sums and filters.admits(session) and filters.covers(session.last_active)
            if by_day or is_all_copied:
                project = groups.of(session)
                for total in (overall, sources[session.source], projects[project]):
                    total.add([row for rows in by_day.values() for row in rows], session)
                    total.size += session.size
                for day, rows in by_day.items():
                    days[day].add(rows, session)
                days[max(by_day, default="")].size += session.size
    by_tokens = sorted(models.items(), key=lambda item: (-sum(item[1].sums), item[0]))
    return {
        **overall.as_json(),
        "sources": _ranked("source", sources),
        "projects": _ranked("project", projects),
        "models": [{"model": model or "unknown", "tokens": total.tokens()} for model, total in by_tokens],
        "days": [{"date": day, **days[day].as_json()} for day in sorted(days) if day],
        "skippedStores": refreshed.skipped + counting.skipped,
    }


def _ranked(key: str, totals: Mapping[str, _Total]) -> list[Json]:
    rows = [{key: name, **total.as_json()} for name, total in totals.items()]
    return sorted(rows, key=lambda row: (-row["messages"], row[key]))


def _utc_day(hour: str) -> str:
    return hour[:10]


def local_day(hour: str) -> str:
    """The day here of a UTC hour such as `2026-03-04T23`."""
    moment = to_epoch(hour + ":30") if len(hour) > 10 else None
    return time.strftime("%Y-%m-%d", time.localtime(moment)) if moment and moment > 0 else hour[:10]
