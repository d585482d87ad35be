"""The readable copy of a session that is rows of a database: all that its reader tells, as lines of JSON.

The keys written here are part of the archive's format, whatever becomes of `Sink`.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import IO

from dejavu._base.model import Session
from dejavu._sources.base import MALFORMED
from dejavu._sources.diffs import FileEdit
from dejavu._sources.sink import Sink

#: For each type of line, its keys in the order of the sink's arguments.
_KEYS = {
    "record": ("position", "timestamp", "ref", "hidden"),
    "say": ("role", "text", "block", "injected", "note", "shown"),
    "aside": ("role", "text"),
    "attachment": ("role", "label", "block"),
    "think": ("text", "block"),
    "call": ("callId", "name", "input", "block"),
    "result": ("callId", "output", "isError", "name", "block"),
    "exited": ("callId", "code"),
    "spawned": ("callId", "child"),
    "usage": ("reply", "model", "fresh", "output", "cacheRead", "cacheWrite"),
    "edited": ("callId", "edits"),
    "ran": ("callId", "command", "output", "code"),
    "backgrounded": ("callId",),
    "abandon": ("positions",),
}


class EventWriter(Sink):
    def __init__(self, session: Session, file: IO[bytes]) -> None:
        super().__init__(session)
        self._file = file
        self._record: tuple[object, ...] = ()

    def _write(self, kind: str, *values: object, **more: object) -> None:
        # Readers also move within a record by setting these.
        if (record := (self.position, self.timestamp, self.ref, self.hidden)) != self._record:
            self._record = record
            self._write("record", *record)
        line = json.dumps({"type": kind, **dict(zip(_KEYS[kind], values, strict=True)), **more}, ensure_ascii=False)
        self._file.write(line.encode("utf-8", "backslashreplace") + b"\n")

    def say(
        self, role: str, text: str, block: int | None = None, injected: bool = False, note: str = "", shown: str = ""
    ) -> None:
        self._write("say", role, text, block, injected, note, shown)

    def aside(self, role: str, text: str) -> None:
        self._write("aside", role, text)

    def attachment(self, role: str, label: str, block: int | None = None) -> None:
        self._write("attachment", role, label, block)

    def think(self, text: str, block: int | None = None) -> None:
        self._write("think", text, block)

    def call(self, call_id: str, name: str, arguments: object, block: int | None = None) -> None:
        self._write("call", call_id, name, arguments, block)

    def result(
        self, call_id: str, output: str, is_error: bool = False, name: str = "", block: int | None = None
    ) -> None:
        self._write("result", call_id, output, is_error, name, block)

    def exited(self, call_id: str, code: int | None) -> None:
        self._write("exited", call_id, code)

    def spawned(self, call_id: str, child: str) -> None:
        self._write("spawned", call_id, child)

    def edited(self, call_id: str, edits: list[FileEdit]) -> None:
        self._write("edited", call_id, edits)

    def ran(self, call_id: str, command: str, output: str, code: int | None) -> None:
        self._write("ran", call_id, command, output, code)

    def usage(
        self, reply: str, model: str, fresh: int, output: int, cache_read: int, cache_write: int,
        *, hour_write: int = 0, tier: str = "", is_sum: bool = False,
    ) -> None:  # fmt: skip
        options = {"hour_write": hour_write, "tier": tier, "is_sum": is_sum}
        self._write("usage", reply, model, fresh, output, cache_read, cache_write, options=options)

    def backgrounded(self, call_id: str) -> None:
        self._write("backgrounded", call_id)

    def abandon(self, positions: Iterable[int]) -> None:
        self._write("abandon", list(positions))


def replay(path: str, sink: Sink) -> None:
    with open(path, "rb") as file:
        for line in file:
            try:
                told = json.loads(line)
                if told["type"] == "edited":
                    told["edits"] = [FileEdit(*edit)._replace(diff=tuple(edit[2])) for edit in told["edits"]]
                getattr(sink, told["type"])(*(told[key] for key in _KEYS[told["type"]]), **told.get("options", {}))
            except MALFORMED:
                sink.session.broken += 1
