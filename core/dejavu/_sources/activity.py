"""A tool call in words, for the tools whose arguments say little: waiting, todo lists, plans, questions, subagents."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from dejavu._base.model import Event
from dejavu._base.text.jsontext import compact
from dejavu._sources.commands import first_text
from dejavu._sources.content import argument_text, fields_of, text_of
from dejavu._sources.runs import Run
from dejavu._sources.todos import TodoList
from dejavu._sources.tools import describe

#: A call, and what answered it.
Exchange = tuple[Event, list[Event]]

#: What names a process, task or subagent that an earlier call started. That call's result opens with the name.
_HANDLE_KEYS = (
    "session_id", "cell_id", "task_id", "taskId", "bash_id", "shell_id", "shellId", "agent_id", "target", "targets",
    "ids",
)  # fmt: skip
_HANDLE_CHARS = 600
_LOOK_BACK_CALLS = 2000
_STOPS = re.compile("stop|kill|close|abort", re.I)
_WAITS = re.compile("wait|output|stdin|poll|read_", re.I)
_KEYS = {"\x03": "Ctrl+C", "\x04": "Ctrl+D", "\n": "Enter"}
_TASK_CHANGES = {"in_progress": "started", "completed": "finished", "deleted": "dropped"}
_CHECKBOXES = {"completed": "[x]", "in_progress": "[ ]", "pending": "[ ]"}
_ANSWER = re.compile(r'"="((?:(?!"=").)*?)"(?:[,.] |$)')
_PLAN_PROMPT = re.compile(r"\s*(?:Implement the following plan|PLEASE IMPLEMENT THIS PLAN):")


class Activity(NamedTuple):
    #: A word for the kind of thing done, such as `shell` or `wait`, or else the tool's name.
    label: str
    #: May span lines.
    summary: str
    #: Markdown that says it better than the arguments do.
    document: str = ""


def activity_of(call: Event, results: list[Event], earlier: Iterable[Exchange]) -> Activity:
    """`earlier` are the session's calls before this one, the latest first."""
    use = describe(call.name, call.input)
    fields = fields_of(call.input)
    if use.kind != "other":
        return Activity(use.kind, use.summary)
    if call.child or "subagent_type" in fields or "agent_type" in fields:
        return Activity("agent", first_text(fields, ("description", "message")) or use.summary)
    if "plan" in call.name.lower() and isinstance(plan := fields.get("plan"), str):
        return Activity("plan", plan.strip().partition("\n")[0].lstrip("# "), plan)
    output = results[0].text if results else ""
    known = _follow_up(call, fields, earlier) or _todos(call, output) or _question(fields, output)
    if known:
        return known
    if fields and use.summary == argument_text(call.input):
        return Activity(call.name, ", ".join(f"{key}: {_short(value)}" for key, value in fields.items()))
    return Activity(call.name, use.summary)


def printed_by(result: Event) -> str:
    """A command's output, without the lines that the agent puts round it."""
    return Run("", result, [result]).output()


def is_plan(prompt: str) -> bool:
    """Whether the agent wrote this prompt, to hand a plan in Markdown to a fresh session."""
    return bool(_PLAN_PROMPT.match(prompt))


def _short(value: object) -> str:
    return value if isinstance(value, str) else compact(value)


def _handles(fields: dict[str, Any]) -> list[str]:
    value: object = next((fields[key] for key in _HANDLE_KEYS if key in fields), [])
    return [str(name) for name in (value if isinstance(value, list) else [value]) if isinstance(name, (str, int))]


def _follow_up(call: Event, fields: dict[str, Any], earlier: Iterable[Exchange]) -> Activity | None:
    if not (handles := _handles(fields)):
        return None
    if call.name == "TaskUpdate":
        change = _TASK_CHANGES.get(text_of(fields.get("status")), "changed")
        return Activity("todo", f"{change}: {_started_by(f'Task #{handles[0]}', earlier) or f'#{handles[0]}'}")
    typed = text_of(fields.get("chars"))
    message = text_of(fields.get("message"))
    if message:
        return Activity("tell", message)
    if not (typed or _STOPS.search(call.name) or _WAITS.search(call.name)):
        return None
    what = _started_by(handles[0], earlier) or handles[0]
    if len(handles) > 1:
        what = f"{len(handles)} tasks, such as {what}"
    if typed:
        return Activity("type", f"{_KEYS.get(typed, typed.strip())} into {what}")
    return Activity("stop", what) if _STOPS.search(call.name) else Activity("wait", f"for {what}")


def _started_by(handle: str, earlier: Iterable[Exchange]) -> str:
    named = re.compile(rf"(?:^|(?i:id)\W{{1,4}}){re.escape(handle)}\b")
    for call, results in islice(earlier, _LOOK_BACK_CALLS):
        if results and named.search(results[0].text, 0, _HANDLE_CHARS):
            fields = fields_of(call.input)
            if not _handles(fields):
                return text_of(fields.get("subject")) or activity_of(call, results, ()).summary
    return ""


def _todos(call: Event, output: str) -> Activity | None:
    todos = TodoList()
    if not todos.follow(call.name, call.input, output) or not (items := todos.items()):
        return None
    if call.name == "TaskCreate":
        return Activity("todo", f"added: {items[0].text}")
    done = sum(item.status == "completed" for item in items)
    current = next((f", now: {item.text}" for item in items if item.status == "in_progress"), "")
    checklist = "\n".join(f"- {_CHECKBOXES[item.status]} {item.text}" for item in items)
    return Activity("todo", f"{done} of {len(items)} done{current}", checklist)


def _question(fields: dict[str, Any], output: str) -> Activity | None:
    questions = fields.get("questions")
    if not (isinstance(questions, list) and questions and (asked := text_of(fields_of(questions[0]).get("question")))):
        return None
    answer = _ANSWER.search(output)
    return Activity("ask", f"{asked} → {answer[1]}" if answer else asked)
