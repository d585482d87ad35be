"""Git's side of the question: which change brought each line, and what the file held before it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from dejavu._features.blame.comparing import Versions, text_in
from dejavu._features.blame.squeezing import TELLING_BYTES, plain_part
from dejavu._services.git import GitCommit, Origin, Repository

#: How many lines on each side of a line are looked at with it.
REACH = 20
#: How many times a line is followed back through a commit that only moved or rewrapped it.
_MOST_MOVES = 3
#: Larger files of a commit are generated, and would only cost time.
_LARGEST_COMMITTED_CHARS = 1 << 20


class FileChange:
    """What one commit, or the work since the last one, did to one file. Lines count from 0.

    It holds only the lines in question, since a file may have thousands of versions. `with_versions` gives the rest.
    """

    def __init__(self, commit: GitCommit | None, path: str, previous_path: str = "", parent: str = "") -> None:
        self.commit = commit
        self.parent = parent
        #: Within the repository, with forward slashes. A file that is new has no previous path.
        self.path = path
        self.previous_path = previous_path
        #: Epoch seconds, after which no edit can have made it.
        self.latest = commit.committed if commit else math.inf
        #: Only for a change without a commit, from which they could be fetched again.
        self.versions: Versions | None = None
        #: The lines in question, each with the lines of the user's file that it has become.
        self.asked: dict[int, list[int]] = {}
        #: Those among them that it only moved or rewrapped.
        self.carried: set[int] = set()
        #: The squeezed lines that it removed. Known only when a whole commit is in question.
        self.removed: list[bytes] = []
        #: To look for in history: the squeezed lines in question, and of a new file a part of them as it stands.
        self.sample: set[bytes] = set()
        self.probe = ""

    @property
    def paths(self) -> set[str]:
        return {self.path, self.previous_path} - {""}

    def ask(self, asked: dict[int, list[int]], changed: Iterable[int], versions: Versions) -> dict[int, list[int]]:
        """Puts some of the changed lines in question. Returns those that were there before, by where they were."""
        self.asked = asked
        lines = versions.lines
        for line in asked:
            is_short = len(lines[line]) < TELLING_BYTES
            self.sample.update(lines[max(0, line - 3) : line + 4] if is_short else [lines[line]])
        if not self.previous_path:
            texts = versions.text.split("\n")
            self.probe = plain_part("\n".join(texts[line] for line in asked))
        earlier: dict[int, list[int]] = {}
        for line, before in versions.carried(changed, asked).items():
            self.carried.add(line)
            earlier.setdefault(before, []).extend(asked[line])
        return earlier


def text_alone(path: str, text: str, lines: range, latest: float = math.inf) -> list[FileChange]:
    """Without git, the whole text counts as one change."""
    change = FileChange(None, path)
    change.latest = latest
    change.versions = Versions(text, "")
    change.ask({line: [line] for line in lines}, (), change.versions)
    return [change] if lines else []


def uncommitted_changes(repository: Repository, head: str, path: str, text: str, lines: range) -> list[FileChange]:
    """The changes behind some lines of a working file, the latest first."""
    committed = text_in(repository.file(head, path))
    if committed is None:
        return text_alone(path, text, lines)
    change = FileChange(None, path, path)
    change.versions = Versions(text, committed)
    kept = change.versions.kept_lines()
    changed = (line for line in range(text.count("\n") + 1) if line not in kept)
    earlier = change.ask({line: [line] for line in lines if line not in kept}, changed, change.versions)
    for line in lines:
        if line in kept:
            earlier.setdefault(kept[line], []).append(line)
    return ([change] if change.asked else []) + committed_changes(repository, head, path, earlier)


def committed_changes(
    repository: Repository, revision: str, path: str, asked: dict[int, list[int]], moves: int = 0
) -> list[FileChange]:
    """The changes behind some lines of a committed file. One that only moved a line precedes the one that wrote it."""
    if not asked:
        return []
    found: dict[Origin, dict[int, int]] = {}
    for origin, there, here, count in repository.blame(revision, path, max(0, min(asked) - REACH), max(asked) + REACH):
        found.setdefault(origin, {}).update((there + step, here + step) for step in range(count))
    brought = {_change(origin): lines for origin, lines in found.items() if not asked.keys().isdisjoint(lines.values())}
    older = []
    for change, versions in with_versions(repository, list(brought)):
        lines = {there: here for there, here in brought[change].items() if there < len(versions.lines)}
        earlier = change.ask({there: asked[here] for there, here in lines.items() if here in asked}, lines, versions)
        if moves < _MOST_MOVES:
            older += committed_changes(repository, change.parent, change.previous_path, earlier, moves + 1)
    return [*brought, *older]


def changes_of(repository: Repository, commit: GitCommit, parent: str) -> list[FileChange]:
    """A commit's text files, with every line that it added in question."""
    changes = []
    for change, versions in with_versions(repository, list(map(_change, repository.changed_files(commit, parent)))):
        if versions.size > _LARGEST_COMMITTED_CHARS:
            continue
        text = versions.text
        kept = versions.kept_lines()
        added = [line for line in range(text.removesuffix("\n").count("\n") + 1) if line not in kept] if text else []
        change.ask({line: [line] for line in added}, added, versions)
        change.removed = sorted(set(versions.previous.split(b"\n")) - set(versions.lines))
        changes.append(change)
    return changes


def with_versions(repository: Repository | None, changes: list[FileChange]) -> Iterator[tuple[FileChange, Versions]]:
    """Each change with its file, fetched as it is needed."""
    yield from ((change, change.versions) for change in changes if change.versions)
    sides = {it: ((it.commit.hash, it.path), (it.parent, it.previous_path)) for it in changes if it.commit}
    if not repository or not sides:
        return
    contents = repository.files(side for both in sides.values() for side in both)
    for (change, both), after, before in zip(sides.items(), contents, contents, strict=True):
        for (_, path), content in zip(both, (after, before), strict=True):
            if content is None and path and "\n" not in path:
                raise repository.lacks(path)
        yield change, Versions(text_in(after) or "", text_in(before) or "")


def _change(origin: Origin) -> FileChange:
    return FileChange(origin.commit, origin.path, origin.parent_path, origin.parent)
