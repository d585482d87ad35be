"""A session's edits, commits and failures, together with its subagents', as results list them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import is_temporary
from dejavu._facts.copies import Copies, copies_among
from dejavu._index.query import query_index, query_stale_index
from dejavu._index.view import IndexView
from dejavu._sessions.locate import with_details

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from dejavu._facts.queries import Facts, SessionFacts
    from dejavu._facts.rows import CommitRow, EditRow, KeyedRow, PullRequestRow
    from dejavu._features.overview.results import ChangedFile, Commit, FailedCommand, Failure, PullRequest, Todo

    Row = TypeVar("Row", bound=KeyedRow)
    #: A row, the event of the main session that it belongs to, and the id of the subagent that it is from.
    Attributed = tuple[Row, int, str]

    class SizedCommit(CommitRow):
        #: The lines that edits added and removed since the commit before it.
        edited_lines: int


def with_subagents(env: Environment, session: Session, use_index: bool) -> tuple[Session, list[Session]]:
    """The session as the index has it, and its subagents. One that came from the index needs no second refresh."""

    def question(view: IndexView) -> tuple[Session, list[Session]]:
        known = view.by_locator(session.locator) or with_details(session)
        return known, view.descendants_of(known)

    if session.row and use_index:
        found = query_stale_index(env, session.source, lambda view: view.descendants_of(session))
        if found is not None:
            return session, found
    return query_index(env, [session.source], question, use_index=use_index, needs_store=False)[0]


class Work:
    """Of the active branches, and without what was copied from another session."""

    def __init__(self, facts: Facts, session: Session, subagents: list[Session], copies: Copies | None = None) -> None:
        """Unless `copies` says more, only what its subagents copied is left out."""
        self.facts = facts.of(session)
        self.copies = copies_among(facts, [session, *subagents]) if copies is None else copies
        self._folder = session.cwd.replace("\\", "/").rstrip("/") + "/" if session.cwd else ""
        #: Each subagent's facts, and the event that started it or its parent.
        self.subagents: list[tuple[SessionFacts, int]] = []
        starts = {row["child"]: row["event"] for row in reversed(self.facts.rows["subagents"])} if subagents else {}
        for subagent in filter(facts.has, subagents):
            own = facts.of(subagent)
            start = starts.get(subagent.full_id, starts.get(subagent.parent))
            starts[subagent.full_id] = self._prompt_at(own.summary["started"]) if start is None else start
            self.subagents.append((own, starts[subagent.full_id]))

    def _prompt_at(self, time: str) -> int:
        return max((prompt["event"] for prompt in self.facts.rows["prompts"] if prompt["time"] <= time), default=0)

    def edits(self) -> list[Attributed[EditRow]]:
        return self._attributed(_masked_edits)

    def commits(self) -> list[Attributed[SizedCommit]]:
        return self._attributed(_sized_commits)

    def pull_requests(self) -> list[Attributed[PullRequestRow]]:
        return self._attributed(lambda facts: facts.rows["pull_requests"])

    def was_delegated_after(self, time: str) -> bool:
        """Whether a subagent that was still at work then edited, committed, or saw a check pass."""
        return any(
            facts.summary["ended"] >= time and (facts.rows["edits"] or facts.rows["commits"] or facts.rows["passes"])
            for facts, _ in self.subagents
        )

    def _attributed(self, rows_of: Callable[[SessionFacts], list[Row]]) -> list[Attributed[Row]]:
        def own(facts: SessionFacts) -> list[Row]:
            return [
                row for row in self.copies[facts.session.locator].without_copies(rows_of(facts)) if row["event"] >= 0
            ]

        found = [(row, row["event"], "") for row in own(self.facts)]
        for facts, start in self.subagents:
            found += [(row, start, facts.session.full_id) for row in own(facts)]
        return sorted(found, key=lambda entry: entry[0]["time"]) if self.subagents else found

    def files(self, edits: Sequence[Attributed[EditRow]], trees: Sequence[str] = ()) -> list[ChangedFile]:
        """Given `trees`, paths stay whole, and no file below one of those is scratch."""
        files: dict[str, ChangedFile] = {}
        for edit, event, subagent in edits:
            file = files.get(edit["path"]) or files.setdefault(edit["path"], self._file(edit["path"], trees))
            file["added"] += edit["added"]
            file["removed"] += edit["removed"]
            file["events"].append(event)
            if subagent and subagent not in file.setdefault("subagentIds", []):
                file["subagentIds"].append(subagent)
            if edit["action"] == "delete":
                file["deleted"] = True
            else:
                file.pop("deleted", None)
        self._make_net(files, edits)
        for file in files.values():
            file["events"] = sorted(set(file["events"]))
        return sorted(files.values(), key=lambda file: ("scratch" in file, -file["added"] - file["removed"]))

    def _make_net(self, files: dict[str, ChangedFile], edits: Sequence[Attributed[EditRow]]) -> None:
        """Where the edits of a file are all of one transcript's, and that tells what they add up to."""
        counts = Counter((edit["path"], subagent) for edit, _, subagent in edits)
        totals = Counter(edit["path"] for edit, _, _ in edits)
        for facts in (self.facts, *(own for own, _ in self.subagents)) if edits else ():
            subagent = "" if facts is self.facts else facts.session.full_id
            for net in facts.rows["net_changes"]:
                path = net["path"]
                if counts[path, subagent] == totals[path] == net["edits"]:
                    files[path].update({"added": net["added"], "removed": net["removed"], "net": True})

    def _file(self, path: str, trees: Sequence[str]) -> ChangedFile:
        name = path if trees else path.removeprefix(self._folder)
        file: ChangedFile = {"path": name, "added": 0, "removed": 0, "events": []}
        if name == path and not path.startswith(tuple(trees)) and _is_scratch(path):
            file["scratch"] = True
        return file


def _masked_edits(facts: SessionFacts) -> list[EditRow]:
    return (
        [{**edit, "path": facts.masker.text(edit["path"])} for edit in facts.rows["edits"]]
        if facts.masker
        else facts.rows["edits"]
    )


def _sized_commits(facts: SessionFacts) -> list[SizedCommit]:
    """An amended commit is listed once. With a new subject it may be another's, so both stay."""
    commits: list[SizedCommit] = []
    is_all_temporary = is_temporary(facts.session.cwd + "/")
    edits = [edit for edit in reversed(facts.rows["edits"]) if edit["event"] >= 0]
    for made in (row for row in facts.rows["commits"] if row["event"] >= 0):
        commit: SizedCommit = {**made, "edited_lines": 0}
        while edits and edits[-1]["event"] <= made["event"]:
            edit = edits.pop()
            if is_all_temporary or not is_temporary(edit["path"]):
                commit["edited_lines"] += edit["added"] + edit["removed"]
        if made["amends"] and commits and made["subject"] in ("", commits[-1]["subject"]):
            amended = commits.pop()
            commit["subject"] = amended["subject"]
            commit["edited_lines"] += amended["edited_lines"]
        if commit["subject"] or commit["hash"]:
            commits.append(commit)
    return commits


def _is_scratch(path: str) -> bool:
    """Agents keep their plans and notes in a hidden folder of the home. Some keep worktrees there too."""
    folders = path.split("/")[:-1]
    is_hidden = any(name.startswith(".") for name in folders) and not {"plans", "memory"}.isdisjoint(folders)
    return is_temporary(path) or is_hidden


def listed_commits(commits: Sequence[Attributed[SizedCommit]]) -> list[Commit]:
    listed = []
    for commit, event, subagent in commits:
        entry: Commit = {"subject": commit["subject"], "event": event, "editedLines": commit["edited_lines"]}
        if commit["hash"]:
            entry["hash"] = commit["hash"]
        if subagent:
            entry["subagentId"] = subagent
        listed.append(entry)
    return listed


def listed_requests(requests: Sequence[Attributed[PullRequestRow]]) -> list[PullRequest]:
    return [{"url": request["url"], "title": request["title"], "event": event} for request, event, _ in requests]


def listed_failures(facts: SessionFacts) -> list[Failure]:
    listed = []
    for row in (row for row in facts.rows["failures"] if row["event"] >= 0):
        failure: Failure = {
            "event": row["event"],
            "command": row["command"],
            "error": row["error"],
            "resolved": row["passed_at"] is not None,
            "kind": row["kind"],
        }
        if row["passed_at"] is not None and row["passed_at"] >= 0:
            failure["resolvedAt"] = row["passed_at"]
        listed.append(failure)
    return listed


def failed_commands(work: Work) -> list[FailedCommand]:
    """What was left failing and what passed later. One whose end we do not know is left out."""
    rows = work.facts.rows
    last_turn = max((prompt["event"] for prompt in rows["prompts"] if prompt["calls"]), default=0)
    commands: dict[str, FailedCommand] = {}
    times: dict[str, int] = {}
    for failure in (row for row in rows["failures"] if row["event"] >= 0 and row["kind"] != "look"):
        identity = failure["identity"]
        times[identity] = times.get(identity, 0) + 1
        resolved = failure["passed_at"] is not None
        # A push or an install that failed in an earlier turn is one that the user may have done since.
        is_open = failure["is_open"] and (failure["kind"] == "check" or failure["event"] > last_turn)
        if resolved or (is_open and not work.was_delegated_after(failure["time"])):
            commands[identity] = {
                "event": failure["event"],
                "command": failure["command"],
                "error": failure["error"],
                "resolved": resolved,
                "times": times[identity],
            }
        elif identity in commands and commands[identity]["resolved"]:
            del commands[identity]  # It failed again after that pass.
    return sorted(commands.values(), key=lambda command: (command["resolved"], -command["event"]))


def open_failures(work: Work) -> list[FailedCommand]:
    return [command for command in failed_commands(work) if not command["resolved"]]


def listed_todos(facts: SessionFacts) -> list[Todo]:
    return [{"text": todo["text"], "status": todo["status"]} for todo in facts.rows["todos"]]


def open_todos(facts: SessionFacts) -> list[Todo]:
    return [todo for todo in listed_todos(facts) if todo["status"] != "completed"]


def prompts_since_todos(facts: SessionFacts) -> int:
    """While an item is open: how many prompts led to tool calls after the list last changed."""
    later = [
        prompt for prompt in facts.rows["prompts"] if prompt["event"] > facts.summary["todos_event"] and prompt["calls"]
    ]
    return len(later) if open_todos(facts) else 0
