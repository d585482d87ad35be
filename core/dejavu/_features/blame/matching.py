"""Which edit wrote a line.

An edit has a claim on a line if it added that line, in a passage that the file holds and did not hold before the
change, and if it came before the change was committed. Failing that, an edit that lately added the same line
elsewhere in the file has a weaker one.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import stringzilla as sz

from dejavu._features.blame.anchors import Anchors
from dejavu._features.blame.changes import REACH, FileChange
from dejavu._features.blame.comparing import Versions, runs_of
from dejavu._features.blame.squeezing import TELLING_BYTES, Lines, unbroken
from dejavu._features.blame.writes import Write, WrittenHunk
from dejavu._sessions.places import Place, Places

#: Two machines' clocks differ, and a store may stamp a call when it ends.
CLOCK_SLACK_SECONDS = 120
#: How long a passage must be to stand without the support of time, by how sure its place is.
_CONVINCING_BYTES = {Place.SAME_FILE: 40, Place.SAME_PATH: 80, Place.OTHER_PATH: 200}
_RECENT_SECONDS = 7 * 86_400
_SHORTEST_REPLACED_BYTES = 6
#: A shorter line is written again by chance.
_SHORTEST_COPIED_BYTES = 30


class Claim(NamedTuple):
    write: Write
    place: Place
    #: How many lines the edit and the file share around the line; 0 if the edit changed only a part of it.
    lines: int
    #: The passage fits nowhere else in the file.
    is_unique: bool = True
    #: The edit added the line's text at another place in the file, and no edit shows it being put here.
    is_copy: bool = False


class Matcher:
    """Holds the edits that may have made some changes."""

    def __init__(self, writes: list[Write], places: Places, now: float) -> None:
        self._writes = writes
        self._places = places
        self._now = now
        self._earliest = min((write.call.time for write in writes), default=0.0)
        self._anchors = Anchors(hunk for write in writes for hunk in write.hunks)
        self._written = {line for write in writes for hunk in write.hunks for line in hunk.lines}

    def place_of(self, write: Write, change: FileChange) -> Place:
        """UNRELATED also for an edit that came too late, or that is no candidate for having been moved here."""
        if write.call.time > change.latest + CLOCK_SLACK_SECONDS:
            return Place.UNRELATED
        place = max(self._places.of(write.call.session, write.path, path) for path in change.paths)
        return Place.UNRELATED if place == Place.OTHER_PATH and change.previous_path else place

    def is_recent(self, write: Write, change: FileChange) -> bool:
        return write.call.time > (change.commit.authored if change.commit else self._now) - _RECENT_SECONDS

    def may_explain(self, change: FileChange) -> bool:
        """Whether any edit came early enough, so that the change's file is worth fetching."""
        return bool(change.asked and self._writes) and self._earliest <= change.latest + CLOCK_SLACK_SECONDS

    def authors(self, change: FileChange, versions: Versions) -> dict[int, Claim]:
        """The winning claim on each line in question that has one."""
        lines = versions.lines
        claims: dict[int, list[Claim]] = {}
        for line, claim in self._passage_claims(change, versions):
            if line in change.asked and not (claim.write.is_whole and line in change.carried):
                claims.setdefault(line, []).append(claim)
        unclaimed = [line for line in change.asked if line not in claims and line not in change.carried]
        for line, claim in self._replacement_claims(change, versions, unclaimed):
            claims.setdefault(line, []).append(claim)
        for line, claim in self._copy_claims(change, lines, [line for line in unclaimed if line not in claims]):
            claims.setdefault(line, []).append(claim)
        return {line: _winner(rivals, change) for line, rivals in claims.items()}

    def _passage_claims(self, change: FileChange, versions: Versions) -> Iterator[tuple[int, Claim]]:
        text = unbroken(versions.squeezed)
        previous = unbroken(versions.previous)
        near = {line for run in runs_of(change.asked) for line in range(max(0, run.start - REACH), run.stop + REACH)}
        for run in runs_of(near):
            window = Lines(versions.lines[run.start : run.stop])
            for hunk, shift, shared in self._passages(window):
                own = [line for line in shared if run.start + line in change.asked]
                own = [line for line in own if _adds(hunk, window.starts[line] + shift, len(window.lines[line]))]
                place = self.place_of(hunk.write, change) if own else Place.UNRELATED
                if place == Place.UNRELATED:
                    continue
                passage = window.text[window.starts[shared.start] : window.starts[shared.stop]]
                if sz.contains(previous, passage):
                    continue
                is_unique = sz.count(text, passage) == 1
                if len(passage) < _CONVINCING_BYTES[place]:
                    is_supported = self.is_recent(hunk.write, change) or (
                        place == Place.SAME_FILE and not change.commit
                    )
                    if place == Place.OTHER_PATH or not is_supported or not (is_unique or passage == hunk.text):
                        continue
                claim = Claim(hunk.write, place, len(shared), is_unique)
                yield from ((run.start + line, claim) for line in own)

    def _passages(self, window: Lines) -> Iterator[tuple[WrittenHunk, int, range]]:
        """Each longest run of lines that a hunk has too, with what turns an offset in the window into one there."""
        reached: dict[tuple[WrittenHunk, int], int] = {}
        for line, start in enumerate(window.starts[:-1]):
            for hunk, offset in self._anchors.of(window, line):
                shift = offset - start
                if reached.get((hunk, shift), 0) > line:
                    continue
                shared, reached[hunk, shift] = _extend(window, line, hunk, shift)
                if window.starts[shared.stop] - window.starts[shared.start] >= TELLING_BYTES:
                    yield hunk, shift, shared

    def _replacement_claims(
        self, change: FileChange, versions: Versions, asked: list[int]
    ) -> Iterator[tuple[int, Claim]]:
        """An edit may start or end inside a line. It made the line if undoing it gives a line that was there."""
        lines = versions.lines
        asked = [line for line in asked if len(lines[line]) >= _SHORTEST_REPLACED_BYTES]
        if not asked:
            return
        text = b"\n".join(lines[line] for line in asked)
        previous = set(versions.previous.split(b"\n"))
        for write in self._writes:
            replacements = [(old, new) for old, new in _replacements(write) if sz.contains(text, new)]
            place = self.place_of(write, change) if replacements else Place.UNRELATED
            if place < Place.SAME_PATH or not (place == Place.SAME_FILE or self.is_recent(write, change)):
                continue
            for old, new in replacements:
                for line in (line for line in asked if new in lines[line] and lines[line] not in previous):
                    undone = lines[line].replace(new, old)
                    is_whole = lines[line] == new and place == Place.SAME_FILE and not change.commit
                    if is_whole or (undone and (undone in previous or undone in self._written)):
                        yield line, Claim(write, place, 0)

    def _copy_claims(self, change: FileChange, lines: list[bytes], asked: list[int]) -> Iterator[tuple[int, Claim]]:
        """As `git blame -M` does, a line that was copied within its file is traced to where its text came from."""
        wanted: dict[bytes, list[int]] = {}
        for line in asked:
            if len(lines[line]) >= _SHORTEST_COPIED_BYTES and lines[line] in self._written:
                wanted.setdefault(lines[line], []).append(line)
        for write in self._writes if wanted and change.commit else ():
            added = {
                text for hunk in write.hunks for text, is_new in zip(hunk.lines, hunk.is_new, strict=True) if is_new
            }
            texts = added & wanted.keys()
            if texts and (place := self.place_of(write, change)) >= Place.SAME_PATH and self.is_recent(write, change):
                yield from ((line, Claim(write, place, 1, False, True)) for text in texts for line in wanted[text])


def _extend(window: Lines, line: int, hunk: WrittenHunk, shift: int) -> tuple[range, int]:
    """The lines around one that the hunk has too, cut back to where both break a line; and the first line unlike."""
    first = stop = at = line
    while at < len(window.lines) and hunk.text.startswith(window.lines[at], window.starts[at] + shift):
        at += 1
        if _breaks_at(hunk, window.starts[at] + shift):
            stop = at
    reached = max(at, line + 1)
    at = line
    while at and hunk.text.endswith(window.lines[at - 1], 0, window.starts[at] + shift):
        at -= 1
        if _breaks_at(hunk, window.starts[at] + shift):
            first = at
    return range(first, stop), reached


def _breaks_at(hunk: WrittenHunk, offset: int) -> bool:
    return hunk.starts[bisect_left(hunk.starts, offset)] == offset


def _adds(hunk: WrittenHunk, offset: int, size: int) -> bool:
    """Whether any of these bytes of a hunk are new; without any, whether it has a new blank line there."""
    if size:
        first = bisect_right(hunk.starts, offset) - 1
        lines = range(first, bisect_left(hunk.starts, offset + size))
        return any(hunk.is_new[line] and hunk.lines[line] for line in lines)
    return any(hunk.is_new[bisect_left(hunk.starts, offset) : bisect_right(hunk.starts, offset) - 1])


def _replacements(write: Write) -> Iterator[tuple[bytes, bytes]]:
    """What the first and the last line of each hunk were, and became."""
    for hunk in write.hunks:
        if hunk.before and hunk.lines:
            ends = {(hunk.before[at], hunk.lines[at]) for at in (0, -1) if hunk.is_new[at] and hunk.lines[at]}
            yield from sorted(ends)


def _winner(claims: list[Claim], change: FileChange) -> Claim:
    """Among the surest claims, the last edit. To write the whole file again takes no line from its author."""

    def sureness(claim: Claim) -> tuple[bool, Place, bool]:
        authored = change.commit.authored if change.commit else float("inf")
        return claim.is_unique, claim.place, claim.write.call.time <= authored + CLOCK_SLACK_SECONDS

    best = max(map(sureness, claims))
    winner, *later = sorted((claim for claim in claims if sureness(claim) == best), key=_order)
    for claim in later:
        is_copy = claim.write.call.key == winner.write.call.key
        repeats = claim.write.is_whole and claim.write.path == winner.write.path
        if not (is_copy or repeats):
            winner = claim
    return winner


def _order(claim: Claim) -> tuple[float, bool, str, str, int]:
    """By time. A fork repeats its origin's calls with their times, and comes after it."""
    call = claim.write.call
    return call.time, bool(call.session.origin), call.session.last_active, call.session.locator, call.position
