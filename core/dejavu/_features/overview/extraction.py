"""Reading a transcript into its facts. Only a session that is not cached comes here, so imports may be slow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from dejavu._base.credentials.detector import may_give_away
from dejavu._base.errors import DejavuError
from dejavu._base.model import ASSISTANT, TOOL_CALL, USER, Event, Session
from dejavu._base.paths import is_temporary
from dejavu._base.text.inert import one_line
from dejavu._base.text.matching import text_key
from dejavu._base.text.units import shorten
from dejavu._base.times import to_epoch
from dejavu._features.overview import prose
from dejavu._features.overview.facts import Commit, Deed, Edit, Facts, Prompt, PullRequest, Usage
from dejavu._features.overview.results import Failure, Message, Todo
from dejavu._sessions.commits import commits_of, pull_requests_of
from dejavu._sessions.failures.diagnosis import diagnose
from dejavu._sessions.failures.programs import CHECKS, LOOK
from dejavu._sessions.failures.shell import Part, parts_of
from dejavu._sessions.masking import Masker, strings_in
from dejavu._sessions.steps import Step, steps_of
from dejavu._sessions.transcript import EventCollector, Transcript, load_transcript
from dejavu._sources.edits import absolute_path, edits_of
from dejavu._sources.runs import Run, work_of
from dejavu._sources.todos import TodoList

_PROMPT_CHARS = 300
_CORRECTION_CHARS = 1200
_OUTCOME_CHARS = 200
_MESSAGE_CHARS = 2000
_SUMMARY_CHARS = 320
_LINE_CHARS = 240
#: A longer gap between two events is a pause.
_PAUSE_SECONDS = 600


def read_facts(sessions: list[Session]) -> list[tuple[Facts, list[Usage]] | str]:
    """A worker's job. For each session its facts and its replies' tokens, or why it cannot be read."""
    results: list[tuple[Facts, list[Usage]] | str] = []
    for session in sessions:
        try:
            results.append(_read(session))
        except DejavuError as error:
            results.append(str(error))
    return results


def _read(session: Session) -> tuple[Facts, list[Usage]]:
    reports: dict[str, Usage] = {}

    class Collector(EventCollector):
        def usage(self, reply: str, model: str, fresh: int, output: int, cache_read: int, cache_write: int) -> None:
            reports[reply] = (text_key(reply), self.timestamp, model, (fresh, output, cache_read, cache_write))

    headings = [session.shown_title, session.opening]
    return facts_of(load_transcript(session, Collector), headings), list(reports.values())


def facts_of(loaded: Transcript, headings: Sequence[str]) -> Facts:
    events = loaded.events
    cwd = loaded.session.cwd
    steps = [step for step in steps_of(events) if step.event.kind == TOOL_CALL]
    runs = [(run, parts_of(run.command, cwd)) for run in work_of(events) if isinstance(run, Run)]
    times = [event.timestamp for event in events if event.timestamp]
    todos, todos_event = _todos(steps)
    prompts = list(_prompts(events))
    edits = list(_edits(steps, {run.call.index for run, _ in runs}, cwd))
    reply = _last_reply(events)
    facts: Facts = {
        "headings": {text_key(text): text for text in headings},
        "started": min(times, default=""),
        "ended": max(times, default=""),
        "active_seconds": _active_seconds(times),
        "prompts": prompts,
        "edits": edits,
        "commits": _commits(runs, edits, cwd),
        "pull_requests": list(_pull_requests(runs)),
        "failures": _failures(runs),
        "todos": todos,
        "todos_event": todos_event,
        "goal": _goal(prompts),
        "last_reply": reply,
        "calls_after_reply": sum(step.event.index > (reply["event"] if reply else -1) for step in steps),
        "spawns": {step.event.child: step.event.index for step in reversed(steps) if step.event.child},
    }
    return _cut(_masked(facts, events))


def _masked(facts: Facts, events: list[Event]) -> Facts:
    """A credential may be given away by another event than the one that is quoted."""
    quoted = list(strings_in([*facts.values(), [failure for failure, _ in facts["failures"]]]))
    # One at a time, since a large session's output is not in memory.
    everything = (text for event in events for text in (event.text, *strings_in(event.input)))
    masker = Masker(chain(quoted, may_give_away("\n".join(quoted), everything)))
    if not masker:
        return facts
    failures = [(masker.value(failure), command) for failure, command in facts["failures"]]
    headings = {key: masker.start(text) for key, text in facts["headings"].items()}
    masked: Facts = masker.value({**facts, "headings": {}})
    return {**masked, "failures": failures, "headings": headings}


def _cut(facts: Facts) -> Facts:
    """Only after masking, since half a credential is not recognised."""
    for prompt in facts["prompts"]:
        prompt["text"] = shorten(prompt["text"], _CORRECTION_CHARS if prompt["corrects"] else _PROMPT_CHARS)
        prompt["outcome"] = prose.summary(prompt["outcome"], _OUTCOME_CHARS)
    for commit in facts["commits"]:
        commit["subject"] = _line(commit["subject"])
    for request in facts["pull_requests"]:
        request["title"] = _line(request["title"])
    for failure, _ in facts["failures"]:
        failure["command"] = _line(failure["command"])
        failure["error"] = _line(failure["error"])
    for todo in facts["todos"]:
        todo["text"] = _line(todo["text"])
    for message in (facts["goal"], facts["last_reply"]):
        if message:
            message["summary"] = prose.summary(message["text"], _SUMMARY_CHARS)
            message["text"] = shorten(message["text"], _MESSAGE_CHARS)
    return facts


def _line(text: str) -> str:
    return shorten(one_line(text), _LINE_CHARS)


def _deed(call: Event) -> Deed:
    key = text_key(call.call_id if call.has_random_id else f"{call.call_id} {call.timestamp} {call.body}")
    return {"event": call.index, "time": call.timestamp, "key": key}


def _active_seconds(times: list[str]) -> int:
    moments = sorted(filter(None, map(to_epoch, times)))
    gaps = (later - earlier for earlier, later in pairwise(moments))
    return round(sum(gap for gap in gaps if gap <= _PAUSE_SECONDS))


def _prompts(events: list[Event]) -> Iterator[Prompt]:
    """The blocks of one message are one prompt."""
    firsts: dict[int, int] = {}
    for event in events:
        if event.kind == USER and event.is_speech:
            firsts.setdefault(event.position, event.index)
    for start, end in pairwise([*firsts.values(), len(events)]):
        turn = events[start:end]
        said = [event for event in turn if event.is_speech]
        text = "\n".join(event.text.strip() for event in said if event.kind == USER)
        yield {
            "event": start,
            "time": turn[0].timestamp,
            "ended": max((event.timestamp for event in turn if not event.injected), default=""),
            "text": text,
            "calls": sum(event.kind == TOOL_CALL for event in turn),
            "outcome": said[-1].text if said[-1].kind == ASSISTANT else "",
            "assents": prose.assents(text),
            "corrects": start > 0 and prose.corrects(text),
        }


def _goal(prompts: list[Prompt]) -> Message | None:
    first = min(prompts, key=lambda prompt: prompt["assents"], default=None)
    return {"event": first["event"], "text": first["text"], "summary": ""} if first else None


def _last_reply(events: list[Event]) -> Message | None:
    for event in reversed(events):
        if event.kind == ASSISTANT and event.is_speech:
            return {"event": event.index, "text": event.text.strip(), "summary": ""}
    return None


def _succeeded(step: Step) -> bool:
    return bool(step.results) and not any(result.is_error for result in step.results)


def _edits(steps: list[Step], ran: set[int], cwd: str) -> Iterator[Edit]:
    """A command that writes a file and then fails to run it has still written it. `ran` are the commands' calls."""
    for step in steps:
        call = step.event
        succeeded = _succeeded(step)
        for edit in edits_of(call.name, call.input) if succeeded or call.index in ran else ():
            if succeeded or (edit.action == "write" and "apply_patch" not in call.body):
                yield {
                    **_deed(call),
                    "path": absolute_path(edit.path, cwd),
                    "action": edit.action,
                    "added": len(edit.added),
                    "removed": len(edit.removed),
                }


def _todos(steps: list[Step]) -> tuple[list[Todo], int]:
    todos = TodoList()
    changed_at = -1
    for step in filter(_succeeded, steps):
        if todos.follow(step.event.name, step.event.input, step.results[0].text):
            changed_at = step.event.index
    return [{"text": todo.text, "status": todo.status} for todo in todos.items()], changed_at


def _commits(runs: Sequence[tuple[Run, list[Part]]], edits: list[Edit], cwd: str) -> list[Commit]:
    """An amended commit is listed once. With a new subject it may be another's, so both stay."""
    commits: list[Commit] = []
    uncommitted = [edit for edit in reversed(edits) if not is_temporary(edit["path"]) or is_temporary(cwd + "/")]
    for run, parts in runs:
        for made in commits_of(run, parts, cwd):
            commit: Commit = {**_deed(run.call), "hash": made.hash, "subject": made.subject, "edited_lines": 0}
            while uncommitted and uncommitted[-1]["event"] <= commit["event"]:
                edit = uncommitted.pop()
                commit["edited_lines"] += edit["added"] + edit["removed"]
            if made.amends and commits and made.subject in ("", commits[-1]["subject"]):
                amended = commits.pop()
                commit["subject"] = amended["subject"]
                commit["edited_lines"] += amended["edited_lines"]
            if commit["subject"] or commit["hash"]:
                commits.append(commit)
    return commits


def _pull_requests(runs: Sequence[tuple[Run, list[Part]]]) -> Iterator[PullRequest]:
    for run, parts in runs:
        for request in pull_requests_of(run, parts):
            yield {**_deed(run.call), "url": request.url, "title": request.title}


def _failures(runs: Sequence[tuple[Run, list[Part]]]) -> list[tuple[Failure, int]]:
    failures: list[tuple[Failure, int]] = []
    waiting: list[tuple[Failure, Part]] = []
    for run, parts in runs:
        if diagnosis := diagnose(run, parts):
            part = diagnosis.part
            failure: Failure = {
                "event": run.call.index,
                "command": part.text,
                "error": diagnosis.lines[0],
                "resolved": False,
                "kind": "check" if part.role in CHECKS else "look" if part.role == LOOK else "action",
            }
            failures.append((failure, text_key(part.identity)))
            waiting.append((failure, part))
        elif not run.failed:
            for failure, failed in waiting:
                if not failure["resolved"] and any(part.covers(failed) for part in parts):
                    failure["resolved"] = True
                    failure["resolvedAt"] = run.call.index
    return failures
