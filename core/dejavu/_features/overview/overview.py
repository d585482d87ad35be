"""`overview`: what one session did."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import partial

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.spending import Bill, Prices, by_model
from dejavu._features.overview.costs import REWOUND, Ledger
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
    ledger = Ledger()
    ledger.enter(Prices(facts), work)
    own = work.facts
    summary = own.summary
    failures = listed_failures(own)
    files = work.files(work.edits())
    commits = listed_commits(work.commits())
    for model in session.models:
        ledger.models.setdefault(model, Bill())
    spent = {event: bill for (_, event), bill in ledger.prompts.items()}
    starts = {it.session.locator: start for it, start in work.subagents}
    result: Overview = {
        "session": card(env, session),
        "startedAt": summary["started"],
        "endedAt": summary["ended"],
        "activeSeconds": summary["active_seconds"],
        "turns": _turns(own.rows["prompts"], failures, files, commits, spent),
        "files": files,
        "commits": commits,
        "pullRequests": listed_requests(work.pull_requests()),
        "failures": failures,
        "failedCommands": failed_commands(work),
        "todos": listed_todos(own),
        "subagents": [
            {**card(env, it), **ledger.sessions[it.locator].as_json(), "event": starts.get(it.locator, 0)}
            for it in subagents
        ],
        "callsAfterReply": summary["calls_after_reply"],
        "models": by_model(ledger.models),
        **ledger.as_json(),  # type: ignore[typeddict-item]
    }
    if REWOUND in spent and (rewound := spent[REWOUND].as_json().get("costUsd")):
        result["rewoundCostUsd"] = rewound
    if result["todos"]:
        result["todosEvent"] = summary["todos_event"]
        result["promptsSinceTodos"] = prompts_since_todos(own)
    for quote in own.rows["quotes"]:
        result[quote["kind"]] = {"event": quote["event"], "text": quote["text"], "summary": quote["summary"]}
    return result


def _turns(
    prompts: list[PromptRow],
    failures: list[Failure],
    files: list[ChangedFile],
    commits: list[Commit],
    spent: dict[int, Bill],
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
            **spent.get(prompt["event"], Bill()).as_json(),
        }
        for turn, prompt in enumerate(prompts, 1)
    ]
