"""`stats`: the totals, by source, project, model and day."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.times import local_time
from dejavu._facts.copies import Copied, copies_among
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.spending import Bill, Prices, by_model
from dejavu._features.stats.results import Stats, Totals
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._sources.discovery import Projects

METRICS = ("messages", "sessions", "tokens", "cost", "bytes")


class _Hour(NamedTuple):
    """Some of what a session did in an hour."""

    hour: str
    model: str
    tokens: Sequence[int]
    cost: float | None
    prompts: int = 0
    replies: int = 0


class _Total:
    def __init__(self) -> None:
        self.sessions = self.subagents = self.size = self.prompts = self.replies = 0
        self.bill = Bill()

    def add(self, hours: list[_Hour], session: Session) -> None:
        for hour in hours:
            self.prompts += hour.prompts
            self.replies += hour.replies
            self.bill.add(hour.tokens, hour.cost)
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
    result = query_facts(env, sessions, lambda facts: _totals(env, facts, filters, day_of), use_index=filters.use_index)
    result["skippedStores"][:0] = refreshed.skipped
    return result


def _totals(env: Environment, facts: Facts, filters: Filters, day_of: Callable[[str], str]) -> Stats:
    groups = Projects(env.home)
    overall = _Total()
    sources, projects, days = (defaultdict[str, _Total](_Total) for _ in range(3))
    models = defaultdict[str, Bill](Bill)

    def add(session: Session, hours: list[_Hour]) -> None:
        by_day: dict[str, list[_Hour]] = {}
        for hour in hours:
            if filters.covers(hour.hour):
                by_day.setdefault(day_of(hour.hour), []).append(hour)
                if any(hour.tokens):
                    models[hour.model].add(hour.tokens, hour.cost)
        is_all_copied = not hours and filters.covers(session.last_active)
        if by_day or is_all_copied:
            for total in (overall, sources[session.source], projects[groups.of(session)]):
                total.add([hour for hours in by_day.values() for hour in hours], session)
                total.size += session.size
            for day, hours in by_day.items():
                days[day].add(hours, session)
            days[max(by_day, default="")].size += session.size

    prices = Prices(facts)
    copies = copies_among(facts, facts.sessions)
    for session in filter(filters.admits, facts.sessions):
        copied = copies.pop(session.locator, None) or Copied()
        said = facts.messages_by_hour(session, copied.own_from)
        hours = [_Hour(hour or session.last_active[:13], "", (), None, *counts) for hour, *counts in said]
        add(session, hours + [_Hour(*spent) for spent in prices.by_hour(session, copied)])
    return {
        **overall.as_json(),
        "sources": [{"source": name, **total} for name, total in _ranked(sources)],
        "projects": [{"project": name, **total} for name, total in _ranked(projects)],
        "models": by_model(models),
        "days": [{"date": day, **days[day].as_json()} for day in sorted(days) if day],
        "skippedStores": facts.skipped,
    }


def _ranked(totals: Mapping[str, _Total]) -> list[tuple[str, Totals]]:
    rows = [(name, total.as_json()) for name, total in totals.items()]
    return sorted(rows, key=lambda row: (-row[1]["messages"], row[0]))


def _utc_day(hour: str) -> str:
    return hour[:10]


def local_day(hour: str) -> str:
    """The day here of a UTC hour such as `2026-03-04T23`."""
    return local_time(hour + ":30")[:10] if len(hour) > 10 else hour
