"""Which calls the record of a command's or patch's end repeats. It may name none, and come after their outputs."""

from __future__ import annotations

from contextlib import suppress

from dejavu._base.model import Json, Session, Store
from dejavu._base.times import from_stored
from dejavu._sources.agents.codex.calls import CALLS, OUTPUTS, Calls
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.sink import Sink

_WORK = ("CommandExecution", "FileChange", "exec_command_end", "patch_apply_end")
_ENDS = (*_WORK, "McpToolCall", "mcp_tool_call_end")


class Ends:
    """Follows one rollout, and ties records to calls as the reader does."""

    def __init__(self) -> None:
        self._sink = Sink(Session(Store("codex", ""), ""))
        self._calls = Calls(self._sink)
        #: Calls that await their output.
        self._running: set[str] = set()
        #: By the id of a record, which may be stored in two forms.
        self._behind: dict[str, set[str]] = {}

    def follow(self, record: Json, item: Json) -> set[str]:
        """Takes each record with its item. Returns the ids of the calls that it repeats, if it is such an end."""
        kind = text_of(item.get("type"))
        call_id = text_of(item.get("call_id"))
        if kind in CALLS:
            self._running.add(call_id)
        elif kind in OUTPUTS:
            self._running.discard(call_id)
        behind: set[str] = set()
        with suppress(*MALFORMED):
            behind = self._read(record, item, kind)
        if kind not in _ENDS:
            return set()
        name = call_id or text_of(item.get("id"))
        if name:
            behind = self._behind.setdefault(name, behind) | {name}
        # A call that runs meanwhile may be waiting for the command, and show its output.
        return behind if call_id or name in self._running else behind | self._running

    def _read(self, record: Json, item: Json, kind: str) -> set[str]:
        self._sink.timestamp = from_stored(record.get("timestamp"))
        if kind in CALLS:
            self._calls.call(kind, item)
        elif kind in OUTPUTS:
            self._calls.output(item)
        elif kind in _WORK and (work := self._calls.work):
            event = fields_of(record.get("payload")) or record
            behind = work.calls_behind(event)
            work.recorded(event, is_paginated=False)
            return behind
        return set()
