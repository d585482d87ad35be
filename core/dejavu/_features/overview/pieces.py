"""A journal's entries as pieces of work: what several days or sessions did towards one end."""

from __future__ import annotations

from dejavu._features.overview.wording import in_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.overview.results import ChangedFile, JournalEntry, PullRequest
    from dejavu._features.overview.wording import AnyCommit

#: A session that changed nothing, with fewer tool calls and fewer prompts than these, was a passing question.
_CALLS_OF_WORK = 8
_PROMPTS_OF_WORK = 4


class Piece:
    def __init__(self, entries: list[JournalEntry]) -> None:
        #: In order of time.
        self.entries = sorted(entries, key=lambda entry: entry["startedAt"])
        self.requests: list[PullRequest] = list({it["url"]: it for it in self._all_requests()}.values())
        self.commits = distinct_commits([commit for entry in self.entries for commit in entry["commits"]])
        self.files = _summed([file for entry in self.entries for file in in_project(entry["files"])])
        #: Where the most was done.
        self.main = max(self.entries, key=lambda entry: (_lines(in_project(entry["files"])), entry["calls"]))
        #: What an earlier session left open, a later one may have closed.
        self.last = max(reversed(self.entries), key=lambda entry: entry["endedAt"])

    def _all_requests(self) -> list[PullRequest]:
        return [request for entry in self.entries for request in entry["pullRequests"]]

    @property
    def sessions(self) -> set[str]:
        return {entry["path"] for entry in self.entries}

    @property
    def is_minor(self) -> bool:
        if self.requests or self.commits or self.files or self.last["openTodos"] or self.last["openFailures"]:
            return False
        calls = sum(entry["calls"] for entry in self.entries)
        prompts = sum(entry["prompts"] for entry in self.entries)
        return calls < _CALLS_OF_WORK and prompts < _PROMPTS_OF_WORK and not self.last["planned"]

    @property
    def weight(self) -> tuple[bool, bool, int, int]:
        """Pull requests come before commits, those before edits, and those before talk."""
        size = _lines(self.files) + len(self.commits)
        return bool(self.requests), bool(self.commits), size, sum(entry["calls"] for entry in self.entries)


def pieces_of(entries: list[JournalEntry]) -> list[Piece]:
    """The weightiest first. Only records tie entries together, never a likeness of their words."""
    groups: dict[int, list[int]] = {}
    group_of = list(range(len(entries)))
    first_with: dict[tuple[str, str], int] = {}
    for at, entry in enumerate(entries):
        groups[at] = [at]
        for tie in _ties(entry):
            kept, joining = group_of[first_with.setdefault(tie, at)], group_of[at]
            if kept != joining:
                for member in groups[joining]:
                    group_of[member] = kept
                groups[kept] += groups.pop(joining)
    pieces = [Piece([entries[at] for at in members]) for members in groups.values()]
    return sorted(pieces, key=lambda piece: piece.weight, reverse=True)


def _ties(entry: JournalEntry) -> list[tuple[str, str]]:
    ties = [("session", entry.get("plannedIn", "")), ("branch", entry["workBranch"])]
    # A session that moved to another branch has moved to other work.
    if not entry["workBranch"]:
        ties.append(("session", entry["id"] or entry["path"]))
    ties += [("request", request["url"]) for request in entry["pullRequests"]]
    return [tie for tie in ties if tie[1]]


def _lines(files: list[ChangedFile]) -> int:
    return sum(max(1, file["added"] + file["removed"]) for file in files)


def distinct_commits(commits: list[AnyCommit]) -> list[AnyCommit]:
    """A commit that was made again, as after a rebase, counts once."""
    found: dict[str, AnyCommit] = {}
    for commit in commits:
        key = commit["subject"] or str(commit.get("hash", ""))
        earlier = found[key]["editedLines"] if key in found else 0
        found[key] = commit.copy()
        found[key]["editedLines"] += earlier
    return list(found.values())


def _summed(files: list[ChangedFile]) -> list[ChangedFile]:
    """The most changed first."""
    found: dict[str, ChangedFile] = {}
    for file in files:
        total = found.setdefault(file["path"], {**file, "added": 0, "removed": 0})
        total["added"] += file["added"]
        total["removed"] += file["removed"]
    return sorted(found.values(), key=lambda file: -file["added"] - file["removed"])
