"""Git's side of the question: which change brought each line, and what the file held before it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby

from dejavu._base.text.plainfile import decode_plain
from dejavu._features.blame.git import GitCommit, Origin, Repository
from dejavu._features.blame.squeezing import TELLING_BYTES, Lines, squeeze, unbroken

#: How many lines on each side of a line are looked at with it.
REACH = 20
#: How many times a line is followed back through a commit that only moved or rewrapped it.
_MOST_MOVES = 3
#: Larger files of a commit are generated, and would only cost time.
_LARGEST_COMMITTED_BYTES = 1 << 20
_FILES_AT_ONCE = 50


class FileChange:
    """What one commit, or the work since the last one, did to one file. Lines count from 0."""

    def __init__(self, commit: GitCommit | None, path: str, text: str, previous: str, previous_path: str = "") -> None:
        self.commit = commit
        #: Within the repository, with forward slashes. A file that is new has no previous path.
        self.path = path
        self.previous_path = previous_path
        self.text = text
        self.squeezed = squeeze(text)
        self.previous = squeeze(previous)
        #: The lines in question, each with the lines of the user's file that it has become.
        self.asked: dict[int, list[int]] = {}
        #: Those among them that it only moved or rewrapped.
        self.carried: set[int] = set()
        #: The squeezed lines that it removed. Known only when a whole commit is in question.
        self.removed: list[bytes] = []

    @property
    def paths(self) -> set[str]:
        return {self.path, self.previous_path} - {""}

    def find_carried(self, changed: Iterable[int]) -> dict[int, list[int]]:
        """Notes the asked lines whose whole run of changed lines was there before, and says where."""
        lines = self.squeezed.split(b"\n")
        text = unbroken(self.squeezed)
        previous = unbroken(self.previous)
        earlier: dict[int, list[int]] = {}
        starts: list[int] = []
        for run in runs_of(changed):
            passage = b"".join(lines[run.start : run.stop])
            if len(passage) < TELLING_BYTES or previous.count(passage) != 1 or text.count(passage) != 1:
                continue
            starts = starts or Lines(self.previous.split(b"\n")).starts
            offset = previous.index(passage)
            for line in run:
                if line in self.asked and lines[line]:
                    self.carried.add(line)
                    earlier.setdefault(bisect_right(starts, offset) - 1, []).extend(self.asked[line])
                offset += len(lines[line])
        return earlier


def text_in(data: bytes | None) -> str | None:
    """None for what is binary. As in git, only a line feed ends a line."""
    if data is None:
        return None
    if b"\0" not in data:  # Neither binary nor UTF-16.
        data = data.replace(b"\r", b"")
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    text = decode_plain(data)
    return None if "\0" in text else text


def runs_of(lines: Iterable[int]) -> Iterator[range]:
    for _, group in groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0]):
        run = [line for _, line in group]
        yield range(run[0], run[-1] + 1)


def uncommitted_changes(
    repository: Repository | None, head: str, path: str, text: str, lines: range
) -> list[FileChange]:
    """The changes behind some lines of a working file, the latest first."""
    committed = text_in(next(repository.files([(head, path)]))) if repository else None
    change = FileChange(None, path, text, committed or "", "" if committed is None else path)
    kept = _kept_lines(committed, text) if committed else {}
    change.asked = {line: [line] for line in lines if line not in kept}
    earlier = change.find_carried(line for line in range(text.count("\n") + 1) if line not in kept)
    for line in lines:
        if line in kept:
            earlier.setdefault(kept[line], []).append(line)
    changes = [change] if change.asked else []
    if repository and earlier:
        changes += committed_changes(repository, head, path, earlier)
    return changes


def committed_changes(
    repository: Repository, revision: str, path: str, asked: dict[int, list[int]], moves: int = 0
) -> list[FileChange]:
    """The changes behind some lines of a committed file. One that only moved a line precedes the one that wrote it."""
    found: dict[Origin, dict[int, int]] = {}
    for origin, there, here, count in repository.blame(revision, path, max(0, min(asked) - REACH), max(asked) + REACH):
        found.setdefault(origin, {}).update((there + step, here + step) for step in range(count))
    origins = [origin for origin, lines in found.items() if not asked.keys().isdisjoint(lines.values())]
    changes = []
    older = []
    for origin, text, previous in _with_texts(repository, origins):
        change = FileChange(
            origin.commit, origin.path, text_in(text) or "", text_in(previous) or "", origin.parent_path
        )
        last = change.text.count("\n")
        change.asked = {there: asked[here] for there, here in found[origin].items() if here in asked and there <= last}
        changes.append(change)
        earlier = change.find_carried(line for line in found[origin] if line <= last)
        if earlier and moves < _MOST_MOVES:
            older += committed_changes(repository, origin.parent, origin.parent_path, earlier, moves + 1)
    return changes + older


def changes_of(repository: Repository, commit: GitCommit, parent: str) -> list[FileChange]:
    """A commit's text files, with every line that it added in question."""
    changes = []
    for origin, data, previous_data in _with_texts(repository, repository.changed_files(commit, parent)):
        if max(len(data or b""), len(previous_data or b"")) > _LARGEST_COMMITTED_BYTES:
            continue
        text = text_in(data) or ""
        previous = text_in(previous_data) or ""
        change = FileChange(commit, origin.path, text, previous, origin.parent_path)
        kept = _kept_lines(previous, text)
        lines = change.squeezed.split(b"\n")
        added = [line for line in range(text.removesuffix("\n").count("\n") + 1) if line not in kept] if text else []
        change.asked = {line: [line] for line in added}
        change.find_carried(added)
        change.removed = sorted(set(change.previous.split(b"\n")) - set(lines))
        changes.append(change)
    return changes


def _with_texts(repository: Repository, origins: list[Origin]) -> Iterator[tuple[Origin, bytes | None, bytes | None]]:
    """Each with its file's content after and before. A few at a time, since a long history of a long file is large."""
    for start in range(0, len(origins), _FILES_AT_ONCE):
        some = origins[start : start + _FILES_AT_ONCE]
        after = [(origin.commit.hash, origin.path) for origin in some]
        before = [(origin.parent, origin.parent_path) for origin in some]
        contents = list(repository.files(after + before))
        yield from zip(some, contents[: len(some)], contents[len(some) :], strict=True)


def _kept_lines(before: str, after: str) -> dict[int, int]:
    """For each line that did not change but for white space, where it was before."""
    if before == after:
        return {line: line for line in range(after.count("\n") + 1)}
    if not before or not after:
        return {}
    from rapidfuzz.distance import Levenshtein  # Slow to import, and most files are as they were committed.

    old, new = (["".join(line.split()) for line in text.split("\n")] for text in (before, after))
    blocks = Levenshtein.editops(old, new).as_matching_blocks()
    return {block.b + step: block.a + step for block in blocks for step in range(block.size)}
