"""`overview`: what one session did."""

from __future__ import annotations

from bisect import bisect_right

from dejavu._features.overview.cache import FactCache
from dejavu._features.overview.work import (
    Work,
    failed_commands,
    listed_commits,
    listed_requests,
    prompts_since_todos,
    subagents_of,
)
from dejavu._index.derived import Derived
from dejavu._index.query import glance_at_index, query_index
from dejavu._services.prices import Prices
from dejavu._sessions.locate import with_facts
from dejavu._sessions.spending import Bill, by_model, request_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dejavu._base.environment import Environment
    from dejavu._base.model import Session
    from dejavu._features.overview.facts import Facts, Usage
    from dejavu._features.overview.results import ChangedFile, Commit, Overview, Turn
    from dejavu._index.view import IndexView


def overview(env: Environment, session: Session, use_index: bool = True) -> Overview:
    """The first call for a version of a session reads it and its subagents whole. Later ones read only the cache."""
    session, subagents = with_subagents(env, session, use_index)
    with Derived(env, use_index) as derived:
        cache = FactCache(env, derived)
        work = Work(cache, session, subagents)
        usage = [report for member in (session, *subagents) if cache.has(member) for report in cache.usage(member)]
        total, models = _bills(usage, Prices(derived))
    for problem in cache.skipped.values():
        env.warn(problem["error"])
    facts = work.facts
    files = work.files(work.edits())
    commits = listed_commits(work.commits())
    for model in session.models:
        models.setdefault(model, Bill())
    spending = total.as_json()
    result: Overview = {
        "session": cache.card(session),
        "startedAt": facts["started"],
        "endedAt": facts["ended"],
        "activeSeconds": facts["active_seconds"],
        "turns": _turns(facts, files, commits),
        "files": files,
        "commits": commits,
        "pullRequests": listed_requests(work.pull_requests()),
        "failures": [failure for failure, _ in facts["failures"]],
        "failedCommands": failed_commands(facts),
        "todos": facts["todos"],
        "subagents": [cache.card(subagent) for subagent in subagents],
        "callsAfterReply": facts["calls_after_reply"],
        "models": by_model(models),
        "tokens": spending["tokens"],
    }
    if "costUsd" in spending:
        result["costUsd"] = spending["costUsd"]
    if "unpricedTokens" in spending:
        result["unpricedTokens"] = spending["unpricedTokens"]
    if facts["todos"]:
        result["todosEvent"] = facts["todos_event"]
        result["promptsSinceTodos"] = prompts_since_todos(facts)
    if facts["goal"]:
        result["goal"] = facts["goal"]
    if facts["last_reply"]:
        result["lastReply"] = facts["last_reply"]
    return result


def with_subagents(env: Environment, session: Session, use_index: bool) -> tuple[Session, list[Session]]:
    """The session as the index has it, and its subagents. One that came from the index needs no second refresh."""

    def question(view: IndexView) -> tuple[Session, list[Session]]:
        known = view.by_locator(session.locator) or with_facts(session)
        return known, subagents_of(view, known)

    if session.row and use_index:
        found = glance_at_index(env, session.source, lambda view: subagents_of(view, session))
        if found is not None:
            return session, found
    return query_index(env, [session.source], question, use_index=use_index, needs_store=False)[0]


def _bills(usage: Iterable[Usage], prices: Prices) -> tuple[Bill, dict[str, Bill]]:
    """In all, and by model. A reply that a subagent copied counts once."""
    total = Bill()
    models: dict[str, Bill] = {}
    for _, time, model, counts in {report[0]: report for report in usage}.values():
        if any(counts):
            cost = prices.cost(model, time, counts, request_size(counts))
            total.add(counts, cost)
            (models.get(model) or models.setdefault(model, Bill())).add(counts, cost)
    return total, models


def _turns(facts: Facts, files: list[ChangedFile], commits: list[Commit]) -> list[Turn]:
    starts = [prompt["event"] for prompt in facts["prompts"]]

    def per_turn(groups: Iterable[list[int]]) -> list[int]:
        """How many of the groups have an event in each turn. The first number is for what precedes any prompt."""
        counts = [0] * (len(starts) + 1)
        for events in groups:
            for turn in {bisect_right(starts, event) for event in events}:
                counts[turn] += 1
        return counts

    failed = per_turn([failure["event"]] for failure, _ in facts["failures"])
    changed = per_turn(file["events"] for file in files if "scratch" not in file)
    committed = per_turn([commit["event"]] for commit in commits)
    return [
        {
            "event": prompt["event"],
            "text": prompt["text"],
            "timestamp": prompt["time"],
            "calls": prompt["calls"],
            "failures": failed[turn],
            "files": changed[turn],
            "commits": committed[turn],
            "outcome": prompt["outcome"],
        }
        for turn, prompt in enumerate(facts["prompts"], 1)
    ]
