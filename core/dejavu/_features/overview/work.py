"""A session's edits, commits and failures, together with its subagents', as results list them."""

from __future__ import annotations

from dejavu._base.paths import is_temporary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    from dejavu._base.model import Session
    from dejavu._features.overview import facts as cached
    from dejavu._features.overview.cache import FactCache
    from dejavu._features.overview.facts import Facts
    from dejavu._features.overview.results import ChangedFile, Commit, FailedCommand, PullRequest, Todo
    from dejavu._index.view import IndexView

    Deed = TypeVar("Deed", bound=cached.Deed)
    #: Something done, the event of the main session that it belongs to, and the id of the subagent that did it.
    Credited = tuple[Deed, int, str]


def subagents_of(view: IndexView, session: Session) -> list[Session]:
    """Also those that its subagents started, each after its parent."""
    found = {session.locator: session}
    waiting = [session]
    while waiting:
        children = [child for child in view.subagents_of(waiting.pop(0)) if child.locator not in found]
        found.update((child.locator, child) for child in children)
        waiting += children
    return list(found.values())[1:]


def keys_of(facts: Facts) -> set[int]:
    return {deed["key"] for deeds in (facts["edits"], facts["commits"], facts["pull_requests"]) for deed in deeds}


class Work:
    def __init__(self, cache: FactCache, session: Session, subagents: Sequence[Session]) -> None:
        cache.load([session, *subagents])
        self.cache = cache
        self.facts = cache.facts(session)
        self._folder = session.cwd.replace("\\", "/").rstrip("/") + "/" if session.cwd else ""
        #: Each subagent's id and facts, and the event that started it or its parent.
        self._subagents: list[tuple[str, Facts, int]] = []
        starts = dict(self.facts["spawns"])
        for subagent in filter(cache.has, subagents):
            facts = cache.facts(subagent)
            start = starts.get(subagent.full_id, starts.get(subagent.parent))
            starts[subagent.full_id] = self._prompt_at(facts["started"]) if start is None else start
            self._subagents.append((subagent.full_id, facts, starts[subagent.full_id]))

    def _prompt_at(self, time: str) -> int:
        return max((prompt["event"] for prompt in self.facts["prompts"] if prompt["time"] <= time), default=0)

    def edits(self) -> list[Credited[cached.Edit]]:
        return self._credited(lambda facts: facts["edits"])

    def commits(self) -> list[Credited[cached.Commit]]:
        return self._credited(lambda facts: facts["commits"])

    def pull_requests(self) -> list[Credited[cached.PullRequest]]:
        return self._credited(lambda facts: facts["pull_requests"])

    def _credited(self, deeds_of: Callable[[Facts], list[Deed]]) -> list[Credited[Deed]]:
        """In order. A subagent may begin with a copy of its parent's history, which does not count again."""
        credited = [(deed, deed["event"], "") for deed in deeds_of(self.facts)]
        for name, facts, start in self._subagents:
            if deeds := deeds_of(facts):
                seen = {deed["key"] for deed, _, _ in credited}
                credited += [(deed, start, name) for deed in deeds if deed["key"] not in seen]
        return sorted(credited, key=lambda entry: entry[0]["time"]) if self._subagents else credited

    def files(self, edits: Sequence[Credited[cached.Edit]]) -> list[ChangedFile]:
        files: dict[str, ChangedFile] = {}
        for edit, event, subagent in edits:
            file = files.get(edit["path"]) or files.setdefault(edit["path"], self._file(edit["path"]))
            file["added"] += edit["added"]
            file["removed"] += edit["removed"]
            file["events"].append(event)
            if subagent and subagent not in file.setdefault("subagentIds", []):
                file["subagentIds"].append(subagent)
            if edit["action"] == "delete":
                file["deleted"] = True
            else:
                file.pop("deleted", None)
        for file in files.values():
            file["events"] = sorted(set(file["events"]))
        return sorted(files.values(), key=lambda file: ("scratch" in file, -file["added"] - file["removed"]))

    def _file(self, path: str) -> ChangedFile:
        file: ChangedFile = {"path": path.removeprefix(self._folder), "added": 0, "removed": 0, "events": []}
        if file["path"] == path and _is_scratch(path):
            file["scratch"] = True
        return file


def _is_scratch(path: str) -> bool:
    """Agents keep their plans and notes in a hidden folder of the home. Some keep worktrees there too."""
    folders = path.split("/")[:-1]
    is_hidden = any(name.startswith(".") for name in folders) and not {"plans", "memory"}.isdisjoint(folders)
    return is_temporary(path) or is_hidden


def listed_commits(commits: Sequence[Credited[cached.Commit]]) -> list[Commit]:
    listed = []
    for commit, event, subagent in commits:
        entry: Commit = {"subject": commit["subject"], "event": event, "editedLines": commit["edited_lines"]}
        if commit["hash"]:
            entry["hash"] = commit["hash"]
        if subagent:
            entry["subagentId"] = subagent
        listed.append(entry)
    return listed


def listed_requests(requests: Sequence[Credited[cached.PullRequest]]) -> list[PullRequest]:
    return [{"url": request["url"], "title": request["title"], "event": event} for request, event, _ in requests]


def failed_commands(facts: Facts) -> list[FailedCommand]:
    """Checks, and other commands that passed later or failed in the last turn that ran any.

    An earlier command that failed and was never tried again was an experiment, not work left undone.
    """
    last_turn = max((prompt["event"] for prompt in facts["prompts"] if prompt["calls"]), default=0)
    commands: dict[int, FailedCommand] = {}
    for failure, identity in facts["failures"]:
        is_of_note = failure["kind"] == "action" and (failure["resolved"] or failure["event"] > last_turn)
        if failure["kind"] == "check" or is_of_note:
            earlier = commands.pop(identity, None)
            commands[identity] = {
                "event": failure["event"],
                "command": failure["command"],
                "error": failure["error"],
                "resolved": failure["resolved"],
                "times": earlier["times"] + 1 if earlier else 1,
            }
    return sorted(commands.values(), key=lambda command: (command["resolved"], -command["event"]))


def open_failures(facts: Facts) -> list[FailedCommand]:
    return [command for command in failed_commands(facts) if not command["resolved"]]


def open_todos(facts: Facts) -> list[Todo]:
    return [todo for todo in facts["todos"] if todo["status"] != "completed"]


def prompts_since_todos(facts: Facts) -> int:
    """While an item is open: how many prompts led to tool calls after the list last changed."""
    later = [prompt for prompt in facts["prompts"] if prompt["event"] > facts["todos_event"] and prompt["calls"]]
    return len(later) if open_todos(facts) else 0
