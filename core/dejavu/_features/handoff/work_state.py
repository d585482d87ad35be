"""Where a session's work stands: what whoever continues it must know."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.text.amounts import plural
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._features.overview.overview import query_work
from dejavu._features.overview.wording import in_project, line_counts, todo_age
from dejavu._features.overview.work import Work, listed_commits, open_failures, open_todos, prompts_since_todos

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.handoff.results import Said, WorkState

_MOST = {"corrections": 5, "files": 12, "commits": 4, "openTodos": 8, "openFailures": 4}
_NOUNS = {
    "corrections": "earlier correction",
    "files": "file",
    "commits": "earlier commit",
    "openTodos": "todo",
    "openFailures": "failure",
}
_GOAL_CHARS = 500
_LINE_CHARS = 220


def work_state_of(env: Environment, session: Session, use_index: bool = True) -> WorkState:
    return query_work(env, session, lambda facts, known, subagents: _state(Work(facts, known, subagents)), use_index)


def _state(work: Work) -> WorkState:
    facts = work.facts
    goal = next((quote for quote in facts.rows["quotes"] if quote["kind"] == "goal"), None)
    later = [prompt for prompt in facts.rows["prompts"] if not goal or prompt["event"] > goal["event"]]
    corrections: list[Said] = [
        {"event": prompt["event"], "text": prompt["text"]} for prompt in later if prompt["corrects"]
    ]
    files = in_project(work.files(work.edits()))
    commits = listed_commits(work.commits())
    todos = open_todos(facts)
    failures = open_failures(work)
    sizes = dict(zip(_MOST, (len(corrections), len(files), len(commits), len(todos), len(failures)), strict=True))
    state: WorkState = {
        "corrections": corrections[-_MOST["corrections"] :],
        "files": [{**file, "events": file["events"][-1:]} for file in files[: _MOST["files"]]],
        "commits": commits[-_MOST["commits"] :],
        "openTodos": todos[: _MOST["openTodos"]],
        "promptsSinceTodos": prompts_since_todos(facts),
        "openFailures": failures[: _MOST["openFailures"]],
        "leftOut": {name: size - _MOST[name] for name, size in sizes.items() if size > _MOST[name]},
    }
    if goal:
        state["goal"] = {"event": goal["event"], "text": goal["text"]}
    if branch := facts.session.branch:
        state["branch"] = branch
    return state


def sections_of(state: WorkState) -> dict[str, list[str]]:
    """By heading, the most needed first. Each entry is one inert line."""
    goal = state.get("goal")
    age = todo_age(state["promptsSinceTodos"])
    files = ", ".join(f"{file['path']} {line_counts([file])}".rstrip() for file in state["files"])
    left_out = ", ".join(plural(count, _NOUNS[name]) for name, count in state["leftOut"].items())
    sections = {
        "Goal": [shorten(f"#{goal['event']} {one_line(goal['text'])}", _GOAL_CHARS)] if goal else [],
        "Branch": [state["branch"]] if "branch" in state else [],
        f"Open todos, {age}" if age else "Open todos": [_line(todo["text"]) for todo in state["openTodos"]],
        "Still failing": [
            _line(f"#{failure['event']} {failure['command']}: {failure['error']}") for failure in state["openFailures"]
        ],
        "The user's corrections": [
            _line(f"#{correction['event']} {correction['text']}") for correction in state["corrections"]
        ],
        "Files changed": [files] if files else [],
        "Commits": [_line(f"{commit.get('hash', '')} {commit['subject']}") for commit in state["commits"]],
        "Left out": [left_out] if left_out else [],
    }
    return {heading: list(map(one_line, lines)) for heading, lines in sections.items() if lines}


def _line(text: str) -> str:
    return shorten(one_line(text), _LINE_CHARS)
