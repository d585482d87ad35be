"""Asking the index which sessions are worth reading: those with a call that names a file and holds some of its text."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator

from dejavu._base.model import Session
from dejavu._base.text.matching import fold
from dejavu._base.times import from_epoch_ms
from dejavu._features.blame.changes import FileChange
from dejavu._features.blame.squeezing import squeeze_utf8, unbroken
from dejavu._index.blocks import COMMANDS
from dejavu._index.view import IndexView

#: A shorter piece of a line occurs in most calls.
_PIECE_BYTES = 7
#: With more lines, one of them surely stands whole in the call that wrote them.
_FEW_LINES = 40


class Sample:
    """The text in question of the files with one name."""

    def __init__(self, changes: Iterable[FileChange]) -> None:
        self._lines: set[bytes] = set()
        for change in changes:
            self._lines.update(change.removed, change.sample)
        self._lines = {line for line in self._lines if len(line) >= _PIECE_BYTES} or self._lines - {b""}
        self._text = b"\n".join(self._lines)

    def occurs_in(self, call: bytes) -> bool:
        squeezed = squeeze_utf8(call.replace(b"\\n+", b"\n"))
        pieces = set(squeezed.split(b"\n")) | set(squeezed.replace(b"\n+", b"\n").split(b"\n"))
        if not self._lines.isdisjoint(pieces):
            return True
        if any(len(piece) >= _PIECE_BYTES and piece in self._text for piece in pieces):
            return True
        whole = unbroken(squeezed)
        return len(self._lines) <= _FEW_LINES and any(line in whole for line in self._lines)


def _calls_with(view: IndexView, needles: Iterable[bytes], until: float) -> Iterator[tuple[int, int, bytes, bytes]]:
    """Each call up to a time that holds a folded needle: its session's row, its position, the needle and its text."""
    wanted = sorted(needles)
    latest = from_epoch_ms(until * 1000) or "9"
    for block_id, row, counts in view.scan(COMMANDS, wanted) if wanted else ():
        block = view.block(COMMANDS, block_id)
        for needle in (needle for needle, count in zip(wanted, counts, strict=True) if count):
            for at, _ in block.counts(needle):
                if block.timestamps[at] <= latest:
                    yield row, block.positions[at], needle, block.texts[at]


def by_name(view: IndexView, changes: list[FileChange], until: float) -> list[tuple[Session, set[int]]]:
    """The sessions that may have made the changes, each with the positions of its calls that name their files."""
    named: dict[bytes, list[FileChange]] = {}
    for change in changes:
        for path in change.paths:
            named.setdefault(fold(posixpath.basename(path)), []).append(change)
    samples = {name: Sample(own) for name, own in named.items()}
    positions: dict[int, set[int]] = {}
    likely: set[int] = set()
    for row, position, name, text in _calls_with(view, samples, until):
        positions.setdefault(row, set()).add(position)
        if row not in likely and samples[name].occurs_in(text):
            likely.add(row)
    return [(session, positions[row]) for row, session in view.sessions(likely).items()]


def by_text(view: IndexView, texts: Iterable[str], until: float) -> list[tuple[Session, set[int]]]:
    """The sessions with a call that holds one of the texts, each with the positions of those calls."""
    positions: dict[int, set[int]] = {}
    for row, position, _, _ in _calls_with(view, set(map(fold, texts)), until):
        positions.setdefault(row, set()).add(position)
    return [(session, positions[row]) for row, session in view.sessions(positions).items()]
