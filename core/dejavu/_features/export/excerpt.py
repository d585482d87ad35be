"""The overview of some of a session's events.

The facts are read afresh from those events alone, so nothing that lies outside them can show.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from operator import attrgetter

from dejavu._base.environment import Environment
from dejavu._base.model import Event, Session
from dejavu._facts.extract import rows_of
from dejavu._facts.queries import Facts, SessionFacts
from dejavu._facts.rows import Rows
from dejavu._facts.spending import Bill
from dejavu._features.overview import work
from dejavu._features.overview.results import Overview
from dejavu._sessions.cards import card
from dejavu._sessions.transcript import Transcript


class _ExcerptRows(SessionFacts):
    def __init__(self, session: Session, rows: Rows) -> None:
        self.session = session
        self.rows = rows


class _ExcerptFacts(Facts):
    """Facts that no table holds."""

    def __init__(self, own: SessionFacts) -> None:
        self._own = own

    def has(self, session: Session) -> bool:
        return session is self._own.session

    def of(self, session: Session) -> SessionFacts:
        return self._own


def _copies(loaded: Transcript, chosen: Sequence[int]) -> list[Event]:
    """An agent may record a command's end long after its call. That counts as part of the event that comes next."""
    wanted = set(chosen)

    def is_chosen(run: Event) -> bool:
        following = bisect_left(loaded.events, run.position, key=attrgetter("position"))
        return min(following, len(loaded.events) - 1) in wanted

    events = [copy(loaded.events[number]) for number in chosen]
    for event in events:
        event.runs = event.runs and list(filter(is_chosen, event.runs))
    return events


def overview_of_excerpt(env: Environment, loaded: Transcript, chosen: Sequence[int]) -> Overview:
    """Without turns, and without the cost and the subagents' work, which do not divide by event."""
    session = loaded.session
    # A transcript numbers its events from 0, so `chosen[n]` is the number that the n-th has in the session.
    excerpt = Transcript(session, _copies(loaded, chosen))
    own = _ExcerptRows(session, rows_of(excerpt, env.redactor.is_on))
    done = work.Work(_ExcerptFacts(own), session, [])
    summary = own.summary
    result: Overview = {
        "session": card(env, session),
        "startedAt": summary["started"],
        "endedAt": summary["ended"],
        "activeSeconds": summary["active_seconds"],
        "turns": [],
        "files": done.files([(row, chosen[event], "") for row, event, _ in done.edits()]),
        "commits": work.listed_commits([(row, chosen[event], "") for row, event, _ in done.commits()]),
        "pullRequests": work.listed_requests([(row, chosen[event], "") for row, event, _ in done.pull_requests()]),
        "failures": work.listed_failures(own),
        "failedCommands": work.failed_commands(done),
        "todos": work.listed_todos(own),
        "subagents": [],
        "callsAfterReply": summary["calls_after_reply"],
        "models": [],
        "tokens": Bill().as_json()["tokens"],
    }
    for failure in result["failures"]:
        failure["event"] = chosen[failure["event"]]
        if "resolvedAt" in failure:
            failure["resolvedAt"] = chosen[failure["resolvedAt"]]
    for failed in result["failedCommands"]:
        failed["event"] = chosen[failed["event"]]
    if result["todos"]:
        result["todosEvent"] = chosen[summary["todos_event"]]
        result["promptsSinceTodos"] = work.prompts_since_todos(own)
    for quote in own.rows["quotes"]:
        result[quote["kind"]] = {"event": chosen[quote["event"]], "text": quote["text"], "summary": quote["summary"]}
    return result
