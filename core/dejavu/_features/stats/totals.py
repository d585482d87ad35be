"""`stats`: the totals, by source, project, model and day."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.times import local_time
from dejavu._facts.copies import Copied, copies_among
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.spending import Bill, Prices, by_model
from dejavu._features.stats.limits import latest_limits
from dejavu._features.stats.ranking import Ranking
from dejavu._features.stats.results import Stats, Totals
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._search.ties import families_of
from dejavu._sources.discovery import Projects

METRICS = ("messages", "sessions", "tokens", "cost", "bytes")
TOP_SESSIONS = 10


class _Hour(NamedTuple):
    """Some of what a session did in an hour."""

    hour: str
    model: str
    bill: Bill | None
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
            if hour.bill:
                self.bill.add(hour.bill)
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


def stats(
    env: Environment, filters: Filters, local_days: bool = False, by: str = "cost", top: int = TOP_SESSIONS
) -> Stats:
    """A session is counted on each day on which it was active, and its bytes on the last of them.

    `by` is the one of `METRICS` that ranks the `top` sessions.
    """

    def question(view: IndexView) -> list[Session]:
        return [session for session in view.all() if session.messages]

    # Sessions outside the filters are counted too, since they may be what a fork inside them has copied.
    sessions, refreshed = query_index(env, filters.sources, question, use_index=filters.use_index, needs_store=False)
    if filters.selection:
        sessions = _with_kin(list(filter(filters.admits, sessions)), sessions)
    counter = _Counter(env, filters, cache(day_of_hour if local_days else _utc_day))
    result = query_facts(env, sessions, lambda facts: counter.totals(facts, by, top), use_index=filters.use_index)
    result["skippedStores"][:0] = refreshed.skipped
    return result


def _with_kin(chosen: list[Session], sessions: list[Session]) -> list[Session]:
    """A branch has few sessions, and need not wait for the facts of all."""
    families = {session.family for session in chosen} - {""}
    origins = {session.origin for session in chosen} - {""}
    return chosen + [session for session in sessions if session.family in families or session.id in origins]


class _Counter:
    def __init__(self, env: Environment, filters: Filters, day_of: Callable[[str], str]) -> None:
        self._env = env
        self._filters = filters
        self._day_of = day_of

    def totals(self, facts: Facts, by: str, top: int) -> Stats:
        groups = Projects(self._env.home)
        overall = _Total()
        sources, projects, days = (defaultdict[str, _Total](_Total) for _ in range(3))
        models = defaultdict[str, Bill](Bill)
        ranking = Ranking(self._env, by, top)
        prices = Prices(facts)
        copies = copies_among(facts, facts.sessions)
        admitted = list(filter(self._filters.admits, facts.sessions))
        for head, subagents in families_of(admitted).items():
            family = _Total()
            for session in (head, *subagents):
                by_day = self._days(facts, prices, session, copies.pop(session.locator, Copied()))
                if by_day is None:
                    continue
                hours = [hour for hours in by_day.values() for hour in hours]
                for total in (overall, sources[session.source], projects[groups.of(session)], family):
                    total.add(hours, session)
                    total.size += session.size
                for hour in hours:
                    if hour.bill and any(hour.bill.counts):
                        models[hour.model].add(hour.bill)
                for day, hours in by_day.items():
                    days[day].add(hours, session)
                days[max(by_day, default="")].size += session.size
            ranking.offer(head, family.bill, family.prompts + family.replies, family.size)
        result: Stats = {
            **overall.as_json(),  # type: ignore[typeddict-item]
            "topSessions": ranking.best(),
            "limits": latest_limits(facts, admitted, self._filters),
            "sources": [{"source": name, **total} for name, total in _ranked(sources)],
            "projects": [{"project": name, **total} for name, total in _ranked(projects)],
            "models": by_model(models),
            "days": [{"date": day, **days[day].as_json()} for day in sorted(days) if day],
            "skippedStores": facts.skipped,
        }
        if "costUsd" in result:
            result["costByKind"] = overall.bill.by_kind()
        return result

    def _days(self, facts: Facts, prices: Prices, session: Session, copied: Copied) -> dict[str, list[_Hour]] | None:
        """What it did in the period, by day. None if it does not count in the period at all."""
        filters = self._filters
        bounds = (filters.since, filters.until)
        said = facts.messages_by_hour(session, copied.own_from, *bounds)
        hours = [_Hour(hour or session.last_active[:13], "", None, *counts) for hour, *counts in said]
        hours += [_Hour(*spent) for spent in prices.by_hour(session, copied, *bounds)]
        by_day: dict[str, list[_Hour]] = {}
        for hour in hours:
            if filters.covers(hour.hour):
                by_day.setdefault(self._day_of(hour.hour), []).append(hour)
        if by_day:
            return by_day
        may_be_all_copied = not hours and filters.covers(session.last_active)
        return {} if may_be_all_copied and not facts.messages_by_hour(session, copied.own_from, "", "") else None


def _ranked(totals: Mapping[str, _Total]) -> list[tuple[str, Totals]]:
    rows = [(name, total.as_json()) for name, total in totals.items()]
    return sorted(rows, key=lambda row: (-row[1]["messages"], row[0]))


def _utc_day(hour: str) -> str:
    return hour[:10]


def day_of_hour(hour: str) -> str:
    """The day here of a UTC hour such as `2026-03-04T23`."""
    return local_time(hour + ":30")[:10] if len(hour) > 10 else hour
