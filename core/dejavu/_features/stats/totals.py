"""`stats`: the totals, by source, project, model and day."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.times import to_epoch
from dejavu._features.stats.counting import Counting
from dejavu._features.stats.results import Stats, Totals
from dejavu._index.derived import Derived
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._services.prices import Prices
from dejavu._sessions.spending import Bill, by_model
from dejavu._sources.discovery import Groups

METRICS = ("messages", "sessions", "tokens", "cost", "bytes")
#: A row of `Sums`, and what its tokens cost.
_Priced = tuple[list[int], float | None]


class _Total:
    def __init__(self) -> None:
        self.sessions = self.subagents = self.size = self.prompts = self.replies = 0
        self.bill = Bill()

    def add(self, rows: list[_Priced], session: Session) -> None:
        for (prompts, replies, *counts), cost in rows:
            self.prompts += prompts
            self.replies += replies
            self.bill.add(counts, cost)
        if session.subagent:
            self.subagents += 1
        elif not session.superseded:
            self.sessions += 1

    def as_json(self) -> Totals:
        return {
            "sessions": self.sessions,
            "subagents": self.subagents,
            "messages": self.prompts + self.replies,
            "prompts": self.prompts,
            **self.bill.as_json(),
            "bytes": self.size,
        }


def stats(env: Environment, filters: Filters, local_days: bool = False) -> Stats:
    """A session is counted on each day on which it was active, and its bytes on the last of them."""

    def question(view: IndexView) -> list[Session]:
        return [session for session in view.all() if session.messages]

    # Sessions outside the filters are counted too, since they may be what a fork inside them has copied.
    sessions, refreshed = query_index(env, filters.sources, question, use_index=filters.use_index, needs_store=False)
    day_of = cache(local_day if local_days else _utc_day)
    groups = Groups(env.home)
    overall = _Total()
    sources, projects, days = (defaultdict[str, _Total](_Total) for _ in range(3))
    models = defaultdict[str, Bill](Bill)
    with Derived(env, filters.use_index) as derived:
        counting = Counting(env, derived, sessions)
        prices = Prices(derived)
        for session, sums in counting.own_sums():
            by_day: dict[str, list[_Priced]] = {}
            for (hour, model, size), row in sums.items() if filters.admits(session) else ():
                hour = hour or session.last_active[:13]
                if filters.covers(hour):
                    counts = row[2:]
                    cost = prices.cost(model, hour, counts, size) if any(counts) else None
                    by_day.setdefault(day_of(hour), []).append((row, cost))
                    if any(counts):
                        models[model].add(counts, cost)
            is_all_copied = not sums and filters.admits(session) and filters.covers(session.last_active)
            if by_day or is_all_copied:
                project = groups.of(session)
                for total in (overall, sources[session.source], projects[project]):
                    total.add([row for rows in by_day.values() for row in rows], session)
                    total.size += session.size
                for day, rows in by_day.items():
                    days[day].add(rows, session)
                days[max(by_day, default="")].size += session.size
    return {
        **overall.as_json(),
        "sources": [{"source": name, **total} for name, total in _ranked(sources)],
        "projects": [{"project": name, **total} for name, total in _ranked(projects)],
        "models": by_model(models),
        "days": [{"date": day, **days[day].as_json()} for day in sorted(days) if day],
        "skippedStores": refreshed.skipped + counting.skipped,
    }


def _ranked(totals: Mapping[str, _Total]) -> list[tuple[str, Totals]]:
    rows = [(name, total.as_json()) for name, total in totals.items()]
    return sorted(rows, key=lambda row: (-row[1]["messages"], row[0]))


def _utc_day(hour: str) -> str:
    return hour[:10]


def local_day(hour: str) -> str:
    """The day here of a UTC hour such as `2026-03-04T23`."""
    moment = to_epoch(hour + ":30") if len(hour) > 10 else None
    return time.strftime("%Y-%m-%d", time.localtime(moment)) if moment and moment > 0 else hour[:10]
