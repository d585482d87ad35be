"""What Claude Code recorded as done by each call, for the sinks that want details."""

from __future__ import annotations

from dejavu._base.model import Json, is_random_id
from dejavu._sources.agents.claude.background import Background
from dejavu._sources.agents.claude.contents import record_in
from dejavu._sources.agents.claude.patches import recorded_edits
from dejavu._sources.content import fields_of, number_after, text_of
from dejavu._sources.sink import Sink


class Work:
    """Passes calls and results on to the sink, with what they did."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self.background = Background(sink)
        #: The name and input of each call that has no result yet.
        self._open: dict[str, tuple[str, Json]] = {}
        #: A quick result is now and then stored before its call.
        self._early: dict[str, tuple[str, bool, Json]] = {}

    def call(self, call_id: str, name: str, arguments: object, block: int) -> None:
        self.background.call(call_id)
        self._sink.call(call_id, name, arguments, block)
        self._open[call_id] = (name, fields_of(arguments))
        if early := self._early.pop(call_id, None):
            self._follow(call_id, *early)

    def result(self, call_id: str, output: str, failed: bool, details: Json, block: int) -> None:
        self._sink.result(call_id, output, failed, block=block)
        self._follow(call_id, output, failed, details)

    def _follow(self, call_id: str, output: str, failed: bool, details: Json) -> None:
        sink = self._sink
        if failed and output.startswith("Exit code "):
            sink.exited(call_id, number_after(output, "Exit code "))
        if agent := text_of(details.get("agentId")):
            sink.spawned(call_id, f"{sink.session.id}/subagents/agent-{agent}")
        call = self._open.pop(call_id, None)
        if call is None:
            if is_random_id(call_id):
                self._early[call_id] = (output, failed, details)
        elif not failed:
            if (edits := recorded_edits(details)) is not None:
                sink.edited(call_id, edits)
            if sink.wants_files and (record := record_in(details)):
                sink.found(call_id, record)
            self.background.result(call_id, *call, output, details)
