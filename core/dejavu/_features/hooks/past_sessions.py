"""What a start note may say of a repository's latest sessions."""

from __future__ import annotations

import os

from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.projects import tree_of
from dejavu._base.text.vagueness import is_empty
from dejavu._facts.queries import Facts, query_facts
from dejavu._features.hooks.results import PastSession
from dejavu._features.overview.wording import in_project
from dejavu._features.overview.work import Work, listed_commits, open_failures, open_todos
from dejavu._search.filters import Filters

#: Work that is older than this many sessions has been overtaken.
_LOOKED_AT = 60
_OPEN_ITEMS = 2
_FILES = 12


def latest_sessions(env: Environment, project: Project, newest_first: list[Session]) -> list[PastSession]:
    """The latest of each working tree and of each branch. One that a person ran comes before a script's."""
    filters = Filters(env)
    own = [session for session in newest_first if session.prompts and not session.superseded]
    recent = sorted(filter(filters.admits, own), key=lambda session: session.automated)[:_LOOKED_AT]
    children: dict[str, list[Session]] = {}
    for session in newest_first:
        if session.subagent:
            children.setdefault(session.parent, []).append(session)

    def tree(session: Session) -> str:
        return os.path.realpath((project.is_repository and tree_of(session.cwd)) or session.cwd)

    def question(facts: Facts) -> list[PastSession]:
        found = []
        places: set[str] = set()
        for session in filter(facts.has, recent):
            branches = [row["name"] for row in sorted(facts.of(session).rows["branches"], key=lambda row: row["time"])]
            has_begun = any(prompt["calls"] or prompt["outcome"] for prompt in facts.of(session).rows["prompts"])
            if not has_begun or places.issuperset([tree(session), *branches]):
                continue
            is_latest = not any(one.cwd == session.cwd and one.last_active > session.last_active for one in own)
            work = Work(facts, session, children.get(session.full_id, []))
            past = _past_session(env, work, tree(session), branches, is_latest)
            if past["history"]:
                places.update([tree(session), *branches])
                found.append(past)
        return found

    subagents = [child for session in recent for child in children.get(session.full_id, [])]
    return query_facts(env, recent + subagents, question)


def _past_session(env: Environment, work: Work, tree: str, branches: list[str], is_latest: bool) -> PastSession:
    facts = work.facts
    session = facts.session
    quotes = {quote["kind"]: quote["summary"] for quote in facts.rows["quotes"]}
    files = [file["path"] for file in in_project(work.files(work.edits())) if "deleted" not in file][:_FILES]
    commits = listed_commits(work.commits())
    history = [] if is_empty(quotes.get("goal", "")) else [f"It was asked: {quotes['goal']}"]
    history += [f"It changed: {', '.join(files)}"] if files else []
    history += [f"Its last commit: {commit['subject']}" for commit in commits[-1:] if commit["subject"]]
    state = [f"Its last reply: {quotes['lastReply']}"] if quotes.get("lastReply") else []
    # Agents go on working without ticking their list, and users change their minds.
    if all(prompt["event"] < facts.summary["todos_event"] for prompt in facts.rows["prompts"]):
        state += [f"It left to do: {todo['text']}" for todo in open_todos(facts)[:_OPEN_ITEMS]]
    state += [f"It left failing: {it['command']}: {it['error']}" for it in open_failures(work)[:_OPEN_ITEMS]]
    masker = env.redactor.strict(session)
    return {
        "id": session.id,
        "address": session.address,
        "source": session.source,
        "ended": session.last_active,
        "tree": tree,
        "branches": list(map(masker.text, branches)),
        "history": list(map(masker.text, history)),
        "state": list(map(masker.text, state)) if is_latest else [],
        "files": [os.path.join(session.cwd, file) for file in files],
    }
