"""History's side of the question: the text that a session's calls put into files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from itertools import groupby

from dejavu._base.model import Session
from dejavu._base.times import to_epoch
from dejavu._facts.keys import key_of
from dejavu._facts.rows import EditRow, KeyedRow
from dejavu._features.blame.squeezing import TELLING_BYTES, Lines, squeeze, unbroken
from dejavu._sessions.steps import calls_in
from dejavu._sessions.transcript import EventCollector, read_into
from dejavu._sources.edits import FileEdit, absolute_path, edits_of

#: How much of what a session last saw of a file is remembered.
_SEEN_BYTES = 1 << 20


class Call:
    """A tool call, without its text."""

    def __init__(self, session: Session, row: KeyedRow, tool: str = "") -> None:
        self.session = session
        self.tool = tool
        self.key = row["key"]
        #: -1 on an abandoned branch.
        self.event = row["event"]
        self.position = row["position"]
        self.timestamp = row["time"]
        #: Epoch seconds. Where a store keeps no time for a call, the session's start is the earliest that it can be.
        self.time = to_epoch(self.timestamp or session.started or session.last_active) or 0.0


class Write:
    """What one call did to one file."""

    def __init__(self, call: Call, path: str, edit: FileEdit, seen: bytes) -> None:
        self.call = call
        self.path = path
        #: It gave the whole file, so it may well repeat lines that were there.
        self.is_whole = edit.action == "write"
        self.deletes = edit.action == "delete"
        diff = [(line[:1], key) for line, key in zip(edit.diff, _squeezed(edit.diff), strict=True)]
        #: A line that the call removes and adds again has only moved.
        removed = Counter(key for sign, key in diff if sign == "-" and key)
        groups = groupby(diff, lambda line: line[0] == "@")
        self.hunks = [WrittenHunk(self, list(lines), removed, seen) for is_header, lines in groups if not is_header]
        self.removed = set(+removed)


class WrittenHunk(Lines):
    """Lines that stood together once a call had run."""

    __slots__ = ("write", "is_new", "before")

    def __init__(self, write: Write, diff: list[tuple[str, bytes]], removed: Counter[bytes], seen: bytes) -> None:
        after = [(sign, key) for sign, key in diff if sign != "-"]
        super().__init__([key for _, key in after])
        self.write = write
        self.before = [key for sign, key in diff if sign != "+"]
        #: For each line, whether this call is what brought it.
        self.is_new: list[bool] = []
        is_rewrapped = self.text == b"".join(self.before)
        was_seen = bool(seen)
        for sign, key in after:
            if seen and len(key) >= TELLING_BYTES // 2:  # A shorter line goes with the one before it.
                was_seen = key in seen
            has_moved = sign == "+" and removed[key] > 0
            if has_moved:
                removed[key] -= 1
            self.is_new.append(sign == "+" and not (has_moved or was_seen or is_rewrapped))


def read_writes(session: Session, edits: list[EditRow], positions: Container[int]) -> Iterator[Write]:
    """The text of these edits. `positions` are those of their calls, and of the calls that read their files."""
    collector = _CallCollector(Session(session.store, session.locator), positions)
    read_into(collector)
    rows = {(edit["position"], edit["key"], edit["path"]): edit for edit in edits}
    readings: list[tuple[str, str]] = []
    for step in calls_in(collector.finish()) + calls_in(collector.relayed_events()):
        event = step.event
        asked = event.edits or edits_of(event.name, event.input)
        if not asked:
            readings.append((event.body, "\n".join(result.text for result in step.results)))
        call = None
        for edit in asked:
            path = absolute_path(edit.path, session.cwd)
            if row := rows.get((event.position, key_of(event), path)):
                call = call or Call(session, row, event.name)
                yield Write(call, path, edit, _seen(path, readings) if edit.action == "write" else b"")


def _seen(path: str, readings: list[tuple[str, str]]) -> bytes:
    """What the session was shown by calls that name the file. To write that back is not to write it."""
    ending = "/".join(path.split("/")[-2:])
    name = path.rpartition("/")[2]
    outputs = [
        output
        for call, output in readings
        if ending in call.replace("\\\\", "/") or f'"{name}' in call or f" {name}" in call
    ]
    return unbroken(squeeze("\n".join(outputs)[-_SEEN_BYTES:]))


def _squeezed(diff: tuple[str, ...]) -> list[bytes]:
    return squeeze("\n".join(line[1:] for line in diff)).split(b"\n") if diff else []


class _CallCollector(EventCollector):
    """Keeps only the calls at some positions, and their results."""

    wants_usage = False

    def __init__(self, session: Session, positions: Container[int]) -> None:
        super().__init__(session)
        self._positions = positions
        self._kept: set[str] = set()

    def message(self, role: str, text: str, block: int | None, injected: bool, note: str, shown: str) -> None:
        pass

    def think(self, text: str, block: int | None = None) -> None:
        pass

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        if self.position in self._positions:
            self._kept.add(call_id)
            super().call(call_id, name, arguments, block)
        else:
            self._kept.discard(call_id)

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        if call_id in self._kept:
            super().result(call_id, output, is_error, name, block)
