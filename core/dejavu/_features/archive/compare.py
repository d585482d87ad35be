"""Whether an original has lost something that its archived copy holds. Agents rewrite files, so bytes do not tell."""

from __future__ import annotations

import os
from collections import Counter

from dejavu._base.model import Json, Session
from dejavu._sources.archive.contents import read_unpacked, unpacked_session
from dejavu._sources.content import argument_text
from dejavu._sources.sink import Sink

_CHUNK_BYTES = 1 << 20


def starts_with(path: str, other: str) -> bool:
    """Whether a file begins with all of another's bytes."""
    if os.path.getsize(path) < os.path.getsize(other):
        return False
    with open(path, "rb") as whole, open(other, "rb") as start:
        while chunk := start.read(_CHUNK_BYTES):
            if whole.read(len(chunk)) != chunk:
                return False
    return True


def is_cut_short(path: str, other: str) -> bool:
    """Whether a file is the start of another, and no more."""
    return os.path.getsize(path) < os.path.getsize(other) and starts_with(other, path)


def differences(old_folder: str, old: Json, new_folder: str, new: Json) -> tuple[bool, bool]:
    """Whether the new state of a session has lost a text, and whether it has gained one."""
    before = _Texts(unpacked_session(old_folder, old))
    read_unpacked(old_folder, old, before)
    after = _Texts(unpacked_session(new_folder, new), before.last)
    read_unpacked(new_folder, new, after)
    lost = before.counts - after.counts
    gained = after.counts - before.counts
    if after.finishes:
        lost -= Counter([hash(before.last)])
    return bool(lost), bool(gained)


class _Texts(Sink):
    detailed = False

    def __init__(self, session: Session, unfinished: str = "") -> None:
        """A save can catch a reply as it streams in, so its last text may be `unfinished`."""
        super().__init__(session)
        self.counts: Counter[int] = Counter()
        self.last = ""
        self._unfinished = unfinished
        self.finishes = False

    def _take(self, text: str) -> None:
        if text:
            self.counts[hash(text)] += 1
            self.last = text
            self.finishes = self.finishes or (text != self._unfinished and text.startswith(self._unfinished))

    def say(
        self, role: str, text: str, block: int | None = None, injected: bool = False, note: str = "", shown: str = ""
    ) -> None:
        self._take(text)

    def think(self, text: str, block: int | None = None) -> None:
        self._take(text)

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        self._take(argument_text(arguments))

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        self._take(output)
