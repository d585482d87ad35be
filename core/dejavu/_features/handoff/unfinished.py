"""Which sessions were left unfinished, and why."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.model import PROMPTS_ONLY, Session
from dejavu._facts.queries import Facts, query_facts
from dejavu._features.handoff.results import Unfinished
from dejavu._features.overview.work import Work, open_failures, open_todos


def verdicts_on(env: Environment, sessions: Iterable[Session], only_read: bool) -> dict[str, Unfinished | None]:
    """By locator, with None for one that is finished. Give it their subagents too, who may have mended a failure.

    It goes by the transcripts, so a session that is working now counts as interrupted. With `only_read` it waits for
    no transcript to be read, and leaves out those that would have to be.
    """
    sessions = list(sessions)
    children: dict[tuple[str, str], list[Session]] = {}
    for session in sessions:
        if session.subagent:
            children.setdefault((session.source, session.parent), []).append(session)
    # Nobody comes back to a script's run, and of a log of prompts no reply is known.
    judged = [
        it
        for it in sessions
        if it.prompts and not (it.subagent or it.automated or it.superseded or it.store.status == PROMPTS_ONLY)
    ]
    families = {session: children.get((session.source, session.full_id), []) for session in judged}

    def question(facts: Facts) -> dict[str, Unfinished | None]:
        read = {session.locator for session in facts.sessions}
        found: dict[str, Unfinished | None] = {it.locator: None for it in sessions if not it.subagent}
        for session, subagents in families.items():
            if not all(it.locator in read for it in (session, *subagents)):
                del found[session.locator]
            elif why := _why(facts, session, subagents):
                found[session.locator] = {**why, "text": env.redactor.text(why["text"])}
        return found

    members = [member for session, subagents in families.items() for member in (session, *subagents)]
    return query_facts(env, members, question, only_read=only_read)


def _why(facts: Facts, session: Session, subagents: list[Session]) -> Unfinished | None:
    own = facts.of(session)
    for ending in own.rows["endings"]:
        return {"reason": ending["kind"], "event": ending["event"], "text": ending["text"]}
    todos = open_todos(own)
    if not todos and not any(failure["is_open"] for failure in own.rows["failures"]):
        return None
    # What was open before the user asked for other work has been left behind on purpose, or was never ticked off.
    last_turn = max((prompt["event"] for prompt in own.rows["prompts"] if prompt["calls"]), default=0)
    # An agent that went on editing, and then closed its turn, was not stopped by the failure.
    last_edit = max((edit["event"] for edit in own.rows["edits"]), default=0)
    for failure in open_failures(Work(facts, session, subagents)):
        if failure["event"] > max(last_turn, last_edit):
            return {"reason": "failure", "event": failure["event"], "text": f"{failure['command']}: {failure['error']}"}
    if todos and own.summary["todos_event"] > last_turn:
        return {"reason": "todos", "event": own.summary["todos_event"], "text": todos[0]["text"]}
    return None
