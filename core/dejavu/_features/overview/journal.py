"""`journal`: what a period held, by day and project."""

from __future__ import annotations

import time
from datetime import date, timedelta

from dejavu._base.times import is_day, local_time
from dejavu._features.overview.cache import FactCache
from dejavu._features.overview.work import (
    Work,
    keys_of,
    listed_commits,
    listed_requests,
    open_failures,
    open_todos,
    prompts_since_todos,
    subagents_of,
)
from dejavu._index.derived import Derived
from dejavu._index.query import query_index
from dejavu._sessions.marks import marks_of
from dejavu._sources.discovery import group_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session
    from dejavu._features.overview import facts as cached
    from dejavu._features.overview.facts import Facts
    from dejavu._features.overview.results import Journal, JournalEntry
    from dejavu._features.overview.work import Credited, Deed
    from dejavu._index.view import IndexView
    from dejavu._search.filters import Filters

DAYS = 7


class _Period:
    """The bounds of a journal. Where days are local, so are bounds that name a day."""

    def __init__(self, env: Environment, filters: Filters, local_days: bool) -> None:
        self._local_days = local_days
        self._days: dict[str, str] = {}
        today = time.strftime("%Y-%m-%d", (time.localtime if local_days else time.gmtime)(env.clock()))
        self.until = filters.until
        self.since = filters.since or _shifted(self.until or today, 1 - DAYS)

    def day_of(self, timestamp: str) -> str:
        """Empty outside the period."""
        minute = timestamp[:16]
        if minute not in self._days:
            day = local_time(minute)[:10] if self._local_days else minute[:10]
            start = day if is_day(self.since) else minute
            end = day if is_day(self.until) else minute
            is_within = start >= self.since[:16] and (not self.until or end <= self.until)
            self._days[minute] = day if is_within else ""
        return self._days[minute]


def _shifted(day: str, days: int) -> str:
    return (date.fromisoformat(day[:10]) + timedelta(days)).isoformat()


def journal(env: Environment, filters: Filters, local_days: bool = False) -> Journal:
    """The last seven days, unless the filters give a time. A session has an entry on each day on which it worked."""
    period = _Period(env, filters, local_days)
    # No time zone is a day away from UTC.
    earliest = _shifted(period.since, -1) if local_days else period.since
    latest = _shifted(period.until, 2) if period.until else "~"

    def question(view: IndexView) -> tuple[dict[Session, tuple[list[Session], list[Session]]], str]:
        sessions = [
            session
            for session in view.active_since(earliest)
            if not session.subagent and session.prompts and session.started < latest and filters.admits(session)
        ]
        relatives = {
            session: (subagents_of(view, session), _originals(view, session, sessions)) for session in sessions
        }
        return relatives, "" if sessions else _last_day(view, filters)

    (relatives, last_day), refreshed = query_index(
        env, filters.sources, question, use_index=filters.use_index, needs_store=False
    )
    days: dict[str, list[JournalEntry]] = {}
    with Derived(env, filters.use_index) as derived:
        cache = FactCache(env, derived)
        cache.load(member for session, (below, before) in relatives.items() for member in (session, *below, *before))
        for session, (subagents, originals) in relatives.items():
            if cache.has(session):
                copied = [cache.facts(original) for original in originals if cache.has(original)]
                for entry in _Diary(env, session, Work(cache, session, subagents), period).entries(copied):
                    days.setdefault(entry["date"], []).append(entry)
    result: Journal = {
        "since": period.since,
        "days": [{"date": day, "sessions": sorted(days[day], key=_place)} for day in sorted(days)],
        "skippedStores": [*refreshed.skipped, *cache.skipped.values()],
    }
    if period.until:
        result["until"] = period.until
    if last_day:
        result["lastActive"] = last_day
    return result


def _place(entry: JournalEntry) -> tuple[str, str, str]:
    return entry["group"].casefold(), entry["startedAt"], entry["path"]


def _last_day(view: IndexView, filters: Filters) -> str:
    days = (session.updated[:10] for session in view.all() if session.prompts and filters.admits(session))
    return max((day for day in days if not filters.until or day <= filters.until), default="")


def _originals(view: IndexView, session: Session, others: list[Session]) -> list[Session]:
    """The sessions whose history it may have copied. Of two copies that name no origin, the first to end is it."""

    def rank(member: Session) -> tuple[bool, str, str]:
        return bool(member.origin), member.updated, member.locator

    named = [other for other in view.by_id(session.origin) if not other.part] if session.origin else []
    kin = [other for other in others if other.family == session.family] if session.family else []
    kin = [other for other in kin if rank(other) < rank(session) and other.origin != session.id]
    return [other for other in (*named, *kin) if other.source == session.source and other.row != session.row]


class _Diary:
    """One session, day by day."""

    def __init__(self, env: Environment, session: Session, work: Work, period: _Period) -> None:
        self._env = env
        self._session = session
        self._work = work
        self._period = period

    def entries(self, originals: list[Facts]) -> Iterator[JournalEntry]:
        """What it copied from the originals is theirs."""
        env = self._env
        session = self._session
        work = self._work
        facts = work.facts
        own = facts["prompts"][max((_shared_prompts(facts, other) for other in originals), default=0) :]
        prompts: dict[str, list[cached.Prompt]] = {}
        for prompt in own:
            prompts.setdefault(self._day_of(prompt["time"]), []).append(prompt)
        copied = {key for original in originals for key in keys_of(original)}
        edits = self._by_day(work.edits(), copied)
        commits = self._by_day(work.commits(), copied)
        requests = self._by_day(work.pull_requests(), copied)
        days = sorted({*prompts, *edits, *commits, *requests} - {""})
        last_time = max((deed["time"] for deed in (*facts["prompts"][-1:], *facts["edits"][-1:])), default="")
        for day in days:
            asked = prompts.get(day, [])
            deeds = [deed for deed, _, _ in (*edits.get(day, ()), *commits.get(day, ()), *requests.get(day, ()))]
            times = [deed["time"] for deed in (*asked, *deeds)]
            times += [prompt["ended"] for prompt in asked if self._day_of(prompt["ended"]) == day]
            entry: JournalEntry = {
                **work.cache.card(session, day),
                "group": group_of(session, env.home),
                "named": bool(session.title or marks_of(env, session).name),
                "startedAt": min(times),
                "endedAt": max(times),
                "prompts": len(asked),
                "asked": next((prompt["text"] for prompt in asked if not prompt["assents"]), ""),
                "outcome": next((prompt["outcome"] for prompt in reversed(asked) if prompt["outcome"]), ""),
                "continued": not asked or asked[0] is not facts["prompts"][0],
                "files": work.files(edits.get(day, [])),
                "commits": listed_commits(commits.get(day, [])),
                "pullRequests": listed_requests(requests.get(day, [])),
                "openTodos": [],
                "promptsSinceTodos": 0,
                "openFailures": [],
            }
            if day == days[-1] and self._day_of(last_time) and not session.superseded:
                entry["openTodos"] = open_todos(facts)
                entry["promptsSinceTodos"] = prompts_since_todos(facts)
                entry["openFailures"] = open_failures(facts)
            yield entry

    def _day_of(self, timestamp: str) -> str:
        return self._period.day_of(timestamp or self._session.updated)

    def _by_day(self, deeds: list[Credited[Deed]], copied: set[int]) -> dict[str, list[Credited[Deed]]]:
        days: dict[str, list[Credited[Deed]]] = {}
        for credited in deeds:
            if credited[0]["key"] not in copied:
                days.setdefault(self._day_of(credited[0]["time"]), []).append(credited)
        return days


def _shared_prompts(facts: Facts, original: Facts) -> int:
    """How many of its first prompts are the original's. A copy may have new times."""
    pairs = list(zip(facts["prompts"], original["prompts"], strict=False))
    return next((at for at, (own, other) in enumerate(pairs) if own["text"] != other["text"]), len(pairs))
