"""`overview`: what one session did."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import partial

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.spending import Bill, Prices, by_model
from dejavu._features.overview.work import (
    Work,
    failed_commands,
    listed_commits,
    listed_failures,
    listed_requests,
    listed_todos,
    prompts_since_todos,
    with_subagents,
)
from dejavu._sessions.cards import card

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.queries import Answer
    from dejavu._facts.rows import PromptRow
    from dejavu._features.overview.results import ChangedFile, Commit, Failure, Overview, Turn


def overview(env: Environment, session: Session, use_index: bool = True) -> Overview:
    return query_work(env, session, partial(_overview, env), use_index)


def query_work(
    env: Environment, session: Session, question: Callable[[Facts, Session, list[Session]], Answer], use_index: bool
) -> Answer:
    """The answer to a question about one session and its subagents."""
    session, subagents = with_subagents(env, session, use_index)
    return query_facts(
        env,
        [session, *subagents],
        lambda facts: question(facts, session, subagents),
        use_index=use_index,
        redact=env.redactor.is_on,
    )


def _overview(env: Environment, facts: Facts, session: Session, subagents: list[Session]) -> Overview:
    work = Work(facts, session, subagents)
    for problem in facts.skipped:
        env.warn(problem["error"])
    total, models = _bills(facts, work)
    own = work.facts
    summary = own.summary
    failures = listed_failures(own)
    files = work.files(work.edits())
    commits = listed_commits(work.commits())
    for model in session.models:
        models.setdefault(model, Bill())
    spending = total.as_json()
    result: Overview = {
        "session": card(env, session),
        "startedAt": summary["started"],
        "endedAt": summary["ended"],
        "activeSeconds": summary["active_seconds"],
        "turns": _turns(own.rows["prompts"], failures, files, commits),
        "files": files,
        "commits": commits,
        "pullRequests": listed_requests(work.pull_requests()),
        "failures": failures,
        "failedCommands": failed_commands(work),
        "todos": listed_todos(own),
        "subagents": [card(env, subagent) for subagent in subagents],
        "callsAfterReply": summary["calls_after_reply"],
        "models": by_model(models),
        "tokens": spending["tokens"],
    }
    if "costUsd" in spending:
        result["costUsd"] = spending["costUsd"]
    if "unpricedTokens" in spending:
        result["unpricedTokens"] = spending["unpricedTokens"]
    if result["todos"]:
        result["todosEvent"] = summary["todos_event"]
        result["promptsSinceTodos"] = prompts_since_todos(own)
    for quote in own.rows["quotes"]:
        result[quote["kind"]] = {"event": quote["event"], "text": quote["text"], "summary": quote["summary"]}
    return result


def _bills(facts: Facts, work: Work) -> tuple[Bill, dict[str, Bill]]:
    """In all, and by model."""
    prices = Prices(facts)
    total = Bill()
    models: dict[str, Bill] = {}
    for session in facts.sessions:
        for _, model, counts, cost in prices.by_hour(session, work.copies[session.locator]):
            if any(counts):
                total.add(counts, cost)
                models.setdefault(model, Bill()).add(counts, cost)
    return total, models


def _turns(
    prompts: list[PromptRow], failures: list[Failure], files: list[ChangedFile], commits: list[Commit]
) -> list[Turn]:
    starts = [prompt["event"] for prompt in prompts]

    def per_turn(groups: Iterable[list[int]]) -> list[int]:
        """How many of the groups have an event in each turn. The first number is for what precedes any prompt."""
        counts = [0] * (len(starts) + 1)
        for events in groups:
            for turn in {bisect_right(starts, event) for event in events}:
                counts[turn] += 1
        return counts

    failed = per_turn([failure["event"]] for failure in failures)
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
        for turn, prompt in enumerate(prompts, 1)
    ]
