"""`journal`: what a period held, by day and project."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta

from dejavu._base.environment import Environment
from dejavu._base.model import Session, is_topic_branch
from dejavu._base.text.inert import one_line
from dejavu._base.times import from_epoch_ms, local_day, to_epoch
from dejavu._base.titles import FROM_OUTCOME, FROM_PROMPT, project_words
from dejavu._facts.copies import copies_among
from dejavu._facts.prose import PLAN_LABEL, thanks
from dejavu._facts.queries import Facts, query_facts
from dejavu._features.overview.wording import whole_clauses
from dejavu._features.overview.work import (
    Work,
    listed_commits,
    listed_requests,
    open_failures,
    open_todos,
    prompts_since_todos,
)
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._sessions.cards import card
from dejavu._sessions.marks import marks_of
from dejavu._sources.discovery import project_of
from dejavu._sources.titles import is_vague, subject_in_prompt, title_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore
    from dejavu._facts.rows import PromptRow
    from dejavu._features.overview.results import Journal, JournalEntry
    from dejavu._features.overview.work import Attributed, Row
    from dejavu._sessions.results import Card

DAYS = 7
_TOPIC_CHARS = 200


class _Period:
    """The bounds of a journal, and its days: local ones, or those of UTC."""

    def __init__(self, env: Environment, filters: Filters) -> None:
        self._filters = filters
        self.until = filters.last_day
        last = self.until or self._day(from_epoch_ms(env.clock() * 1000))
        self.since = filters.first_day or _shifted(last, 1 - DAYS)

    def day_of(self, timestamp: str) -> str:
        """Empty outside the period."""
        day = self._day(timestamp)
        is_within = self._filters.covers(timestamp) and (self._filters.since or day >= self.since)
        return day if is_within and _is_real(day) else ""

    def _day(self, timestamp: str) -> str:
        return local_day(timestamp) if self._filters.local_days else timestamp[:10]


def _shifted(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def _is_real(day: str) -> bool:
    return to_epoch(day) is not None


def journal(env: Environment, filters: Filters) -> Journal:
    """The last seven days, unless the filters give a time. A session has an entry on each day on which it worked."""
    period = _Period(env, filters)
    # No time zone is a day away from UTC.
    earliest = _shifted(period.since, -1)
    latest = _shifted(period.until, 2) if period.until else "~"

    def question(view: IndexView) -> tuple[dict[Session, list[Session]], list[Session], str]:
        sessions = [
            session
            for session in view.active_since(earliest)
            if not session.subagent and session.prompts and session.started < latest and filters.admits(session)
        ]
        # A fork may have copied from a session that ended before the period.
        origins = [origin for session in sessions if session.origin for origin in view.by_id(session.origin)]
        subagents = {session: view.descendants_of(session) for session in sessions}
        return subagents, [it for it in origins if not it.part], "" if sessions else _last_day(view, filters)

    (subagents, origins, last_day), refreshed = query_index(
        env, filters.sources, question, use_index=filters.use_index, needs_store=False
    )

    def entries(facts: Facts) -> tuple[list[JournalEntry], list[SkippedStore]]:
        copies = copies_among(facts, facts.sessions)
        works = (Work(facts, session, subagents[session], copies) for session in filter(facts.has, subagents))
        return [entry for work in works for entry in _Diary(env, work, period).entries()], facts.skipped

    members = [*subagents, *(subagent for own in subagents.values() for subagent in own), *origins]
    found, skipped = query_facts(env, members, entries, use_index=filters.use_index, redact=env.redactor.is_on)
    days: dict[str, list[JournalEntry]] = {}
    for entry in found:
        days.setdefault(entry["date"], []).append(entry)
    result: Journal = {
        "since": period.since,
        "days": [{"date": day, "sessions": sorted(days[day], key=_place)} for day in sorted(days)],
        "skippedStores": [*refreshed.skipped, *skipped],
    }
    if period.until:
        result["until"] = period.until
    if last_day:
        result["lastActive"] = last_day
    return result


def _place(entry: JournalEntry) -> tuple[str, str, str]:
    return entry["group"].casefold(), entry["startedAt"], entry["path"]


def _last_day(view: IndexView, filters: Filters) -> str:
    days = (local_day(session.updated) for session in view.all() if session.prompts and filters.admits(session))
    return max((day for day in days if not filters.until or day <= filters.last_day), default="")


class _Diary:
    """One session, day by day."""

    def __init__(self, env: Environment, work: Work, period: _Period) -> None:
        self._env = env
        self._session = work.facts.session
        self._work = work
        self._period = period

    def entries(self) -> Iterator[JournalEntry]:
        """What it copied from another session is that one's."""
        env = self._env
        session = self._session
        work = self._work
        facts = work.facts
        prompts: dict[str, list[PromptRow]] = {}
        for prompt in facts.rows["prompts"]:
            if prompt["position"] >= work.copies[session.locator].own_from:
                prompts.setdefault(self._day_of(prompt["time"]), []).append(prompt)
        edits = self._by_day(work.edits())
        commits = self._by_day(work.commits())
        requests = self._by_day(work.pull_requests())
        days = sorted({*prompts, *edits, *commits, *requests} - {""})
        last_time = max((row["time"] for row in (*facts.rows["prompts"][-1:], *facts.rows["edits"][-1:])), default="")
        for day in days:
            asked = prompts.get(day, [])
            done = [row for row, _, _ in (*edits.get(day, ()), *commits.get(day, ()), *requests.get(day, ()))]
            times = [row["time"] for row in (*asked, *done)]
            times += [prompt["ended"] for prompt in asked if self._day_of(prompt["ended"]) == day]
            request = next((prompt["text"] for prompt in asked if not prompt["assents"]), "")
            replies = (prompt["outcome"] for prompt in reversed(asked) if not thanks(prompt["text"]))
            outcome = next(filter(None, replies), "")
            is_continued = not asked or asked[0] is not facts.rows["prompts"][0]
            about = card(env, session, day)
            entry: JournalEntry = {
                **about,
                "group": project_of(session, env.home),
                "named": bool(session.title or marks_of(env, session).name),
                "startedAt": min(times),
                "endedAt": max(times),
                "prompts": len(asked),
                "asked": request,
                "outcome": outcome,
                "topic": self._topic(about, asked if is_continued else []),
                "planned": outcome.startswith(PLAN_LABEL),
                "calls": sum(prompt["calls"] for prompt in asked),
                "workBranch": self._branch([row["time"] for row in done] or times),
                "continued": is_continued,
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
                entry["openFailures"] = open_failures(work)
            yield entry

    def _topic(self, about: Card, later_prompts: list[PromptRow]) -> str:
        """On a later day, a title that is only the first prompt may no longer say what the session is about."""
        session = self._session
        title = one_line(about.get("title") or about["openingPrompt"])
        if session.title or marks_of(self._env, session).name:
            return whole_clauses(title)
        for prompt in later_prompts:
            if subject_in_prompt(prompt["text"], project_words(session.cwd))[0] == FROM_PROMPT:
                return whole_clauses(title_of(prompt["text"], _TOPIC_CHARS))
        if "…" in title and (prompts := self._work.facts.rows["prompts"]):
            first = whole_clauses(title_of(prompts[0]["text"], _TOPIC_CHARS))
            if not is_vague(first, project_words(session.cwd)) or session.subject_rank < FROM_OUTCOME:
                return first
        return whole_clauses(title)

    def _branch(self, times: list[str]) -> str:
        entered = self._work.facts.rows["branches"]
        before = [branch for branch in entered if branch["time"] <= max(times)] or entered[:1]
        if not before or (len(before) > 1 and before[-1]["time"] > min(times)):
            return ""
        return before[-1]["name"] if is_topic_branch(before[-1]["name"]) else ""

    def _day_of(self, timestamp: str) -> str:
        return self._period.day_of(timestamp or self._session.updated)

    def _by_day(self, rows: list[Attributed[Row]]) -> dict[str, list[Attributed[Row]]]:
        days: dict[str, list[Attributed[Row]]] = {}
        for attributed in rows:
            days.setdefault(self._day_of(attributed[0]["time"]), []).append(attributed)
        return days
