"""The rows of what a session's commands did."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from dejavu._base.git_names import request_at
from dejavu._base.model import Event, Session
from dejavu._base.paths import is_within
from dejavu._base.projects import tree_of
from dejavu._base.text.digest import digest
from dejavu._base.text.units import shorten
from dejavu._facts import rows
from dejavu._facts.commits import branches_of, commits_of, pull_requests_of
from dejavu._facts.failures import programs
from dejavu._facts.failures.outcomes import Tracker
from dejavu._facts.failures.programs import CHECKS, LOOK
from dejavu._facts.failures.shell import Part, parts_of
from dejavu._facts.files.discards import throws_work_away
from dejavu._facts.files.effects import effects_of
from dejavu._facts.files.steps import folder_of
from dejavu._facts.fixes.steps import Changes, steps_of
from dejavu._facts.keys import key_of
from dejavu._facts.prose import short_line, summary
from dejavu._facts.shares import branch_at
from dejavu._sessions.steps import Step
from dejavu._sources.edits import FileEdit, absolute_path
from dejavu._sources.runs import Run, Runs, left_running
from dejavu._sources.todos import TodoList

_COMMAND_CHARS = 4000
_BODY_CHARS = 400


class CommandWork:
    """Follows the calls of every branch: a command that was rewound has run all the same."""

    def __init__(
        self, calls: list[Step], edited: dict[Event, list[FileEdit]], session: Session, mask: Callable[[str], str]
    ) -> None:
        """The events are masked already. `mask` is for what shows only once output is decoded or words are joined."""
        self._session = session
        self._mask = mask
        self._runs: list[tuple[Run, list[Part]]] = []
        self._tracker = Tracker(mask, session.cwd)
        runs = Runs()
        for call in calls:
            # What a shell saved is among the changes as its command.
            if edits := [edit for edit in edited.get(call.event, ()) if not edit.is_saved_by_shell]:
                self._tracker.edited(edits)
            ended = runs.ended_by(call.event, call.results)
            if not ended and self._tracker.failures and (command := left_running(call.event, call.results)):
                self._tracker.started(parts_of(command, session.cwd))
            for run in ended:
                self._runs.append((run, parts_of(run.command, session.cwd, run.folder)))
                self._tracker.follow(*self._runs[-1])

    def commands(self) -> list[rows.CommandRow]:
        failed = {id(failure.attempt.run) for failure in self._tracker.failures}
        cwd = absolute_path("", self._session.cwd)
        tree = absolute_path("", tree_of(cwd) or cwd)
        found: list[rows.CommandRow] = []
        for run, parts in self._runs:
            if run.call.folder not in ("", self._session.cwd):  # The shell had moved.
                parts = parts_of(run.command, cwd, folder_of(run, cwd))
            effects = list(effects_of(parts, cwd, run.failed, run.results[-1].text))
            found.append(
                {
                    **_place(run.call),
                    "text": shorten(self._joined(run.command.strip()), _COMMAND_CHARS),
                    "failed": id(run) in failed,
                    "discards": throws_work_away(effects, parts, cwd),
                    "reaches": "\n".join(path or tree for _, effect in effects for path in effect.harmed()),
                }
            )
        return found

    def _joined(self, command: str) -> str:
        """Masked also where a credential shows only once its lines and quoted pieces are joined."""
        joined = command.replace("\\\n", "").replace("\"'", "").replace("'\"", "")
        return command if joined == command or (masked := self._mask(joined)) == joined else masked

    def failures(self) -> list[rows.FailureRow]:
        return [
            {
                **_place(failure.attempt.run.call),
                "command": self._line((part := failure.attempt.part).text),
                "identity": digest(part.identity),
                "kind": "check" if part.role in CHECKS else "look" if part.role == LOOK else "action",
                "error": short_line(failure.diagnosis.lines[0]),
                "passed_at": failure.passed.run.call.index if failure.passed else None,
                "is_open": failure.is_open,
            }
            for failure in self._tracker.failures
        ]

    def errors(self) -> list[rows.ErrorRow]:
        changes = Changes(self._tracker.changes, self._session.cwd, self._mask)
        found: list[rows.ErrorRow] = []
        for error in self._tracker.errors:
            diagnosis = error.diagnosis
            run = error.tries[0].run
            result = run.results[-1]
            steps = steps_of(error, changes)
            found.append(
                {
                    "event": result.index if result.input is None else run.call.index,  # A recorded result is no event.
                    "position": result.position,
                    "time": self._time_of(run),
                    "call_id": result.call_id,
                    "concept": diagnosis.concept,
                    "category": diagnosis.category,
                    "failure_class": diagnosis.failure_class,
                    "description": short_line(diagnosis.lines[0]),
                    "signatures": "\n".join(error.signatures),
                    "command": self._line(diagnosis.part.text),
                    "identity": "" if diagnosis.part.role == LOOK else digest(diagnosis.part.identity),
                    "steps": None if steps is None else "\n".join(steps),
                }
            )
        return found

    def practice(self) -> list[rows.PracticeRow]:
        found: dict[str, rows.PracticeRow] = {}

        def note(concept: str, run: Run, has_passed: bool) -> None:
            row = found.setdefault(concept, {"concept": concept, "runs": 0, "has_passed": False, "time": ""})
            row["runs"] += 1
            row["has_passed"] |= has_passed
            row["time"] = max(row["time"], self._time_of(run))

        for error in self._tracker.errors:
            for attempt in error.tries:
                note(error.diagnosis.concept, attempt.run, has_passed=False)
            if error.passed:
                note(error.diagnosis.concept, error.passed.run, has_passed=True)
        for run, part in self._tracker.passes:
            if _is_practice(part):
                note(part.concept, run, has_passed=True)
        return list(found.values())

    def passes(self) -> list[rows.PassRow]:
        checks = (part for _, part in self._tracker.passes if part.role in CHECKS)
        identities = {part.identity for part in checks if part.concept in programs.CATEGORIES}
        return [{"identity": identity} for identity in sorted(map(digest, identities))]

    def commits(self) -> list[rows.CommitRow]:
        cwd = self._session.cwd
        return [
            {
                **_place(run.call),
                "ended": run.results[-1].timestamp,
                "hash": made.hash,
                "subject": self._line(made.subject),
                "body": summary(self._mask(made.body), _BODY_CHARS),
                "amends": made.amends,
                "folder": absolute_path(made.folder, cwd),
            }
            for run, parts in self._runs
            for made in commits_of(run, parts, cwd)
        ]

    def pull_requests(self, branches: list[rows.BranchRow]) -> list[rows.PullRequestRow]:
        found: list[rows.PullRequestRow] = []
        for run, parts in self._runs:
            for url, title, head in pull_requests_of(run, parts):
                head = head or self._head_of(run, parts, branches)
                found.append({**_place(run.call), "url": url, "title": self._line(title), "head": head})
        return found

    def _head_of(self, run: Run, parts: list[Part], branches: list[rows.BranchRow]) -> str:
        """Of a pull request whose command does not name it. In another folder, only git's words there tell."""
        cwd = self._session.cwd
        folder = absolute_path(parts[-1].folder, cwd)
        if is_within(folder, absolute_path("", cwd)) and tree_of(folder) == tree_of(cwd):
            return branch_at(branches, run.call.timestamp)
        earlier = (it for it in reversed(self._runs) if it[0].call.position <= run.call.position)
        said = (branches_of(*it, cwd) for it in earlier if it[1] and absolute_path(it[1][-1].folder, cwd) == folder)
        return next((names[-1] for names in said if names), "")

    def links(self, linked: dict[str, str], branches: list[rows.BranchRow]) -> list[rows.LinkRow]:
        """An agent links the pull request of the branch that it is on, and any that its commands open or name."""
        commands = [run for run, _ in self._runs if "gh " in run.command] if linked else []
        opened = {url for run, parts in self._runs for url, _, _ in pull_requests_of(run, parts)} if linked else ()
        found: list[rows.LinkRow] = []
        for url, time in linked.items():
            if name := request_at(url):
                earlier = "\n".join(run.command for run in commands if run.call.timestamp <= time or not time)
                is_explained = url in opened or str(name.number) in re.findall(r"\d+", earlier)
                found.append({"url": url, "time": time, "head": "" if is_explained else branch_at(branches, time)})
        return found

    def branches(self, recorded: list[tuple[str, str]]) -> list[rows.BranchRow]:
        """Those that the agent recorded, with their times, and those that git says it switched to or committed on."""
        session = self._session
        moves = list(recorded)
        for run, parts in self._runs:
            names = branches_of(run, parts, session.cwd)
            # A line that commits and then leaves made its commit on the branch before.
            ended = run.results[-1].timestamp if len(names) > 1 else ""
            moves += [(run.call.timestamp, name) for name in names[:-1]]
            moves += [(ended or run.call.timestamp, name) for name in names[-1:]]
        found: list[rows.BranchRow] = []
        for time, name in [(session.started, session.branch), *sorted(moves, key=lambda move: move[0])]:
            if name not in ("", "HEAD", found[-1]["name"] if found else ""):
                found.append({"name": name, "time": time})
        return found

    def _line(self, text: str) -> str:
        return short_line(self._mask(text))

    def _time_of(self, run: Run) -> str:
        return run.results[-1].timestamp or self._session.last_active


def todo_rows(calls: Iterable[Step]) -> tuple[list[rows.TodoRow], int]:
    """The list as the agent left it, and the call that last changed it."""
    todos = TodoList()
    changed_at = -1
    for call in calls:
        has_succeeded = call.results and not any(result.is_error for result in call.results)
        if has_succeeded and todos.follow(call.event.name, call.event.input, call.results[0].text):
            changed_at = call.event.index
    return [{"text": short_line(todo.text), "status": todo.status} for todo in todos.items()], changed_at


def _place(call: Event) -> rows.KeyedRow:
    return {"event": call.index, "position": call.position, "time": call.timestamp, "key": key_of(call)}


def _is_practice(part: Part) -> bool:
    if part.concept == programs.SHELL:
        return part.program in programs.CONCEPT_OF_PROGRAM or "." in part.program
    return part.concept in programs.CATEGORIES
