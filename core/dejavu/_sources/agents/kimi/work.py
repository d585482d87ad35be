"""What Kimi Code did: its calls, how they ended, the files that it copied aside, and its tokens."""

from __future__ import annotations

import os

from dejavu._base.model import Json
from dejavu._sources.content import counts_of, fields_of, number_after, text_of
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink
from dejavu._sources.targets import target_of, writes_file

_TOKENS = ("inputOther", "output", "inputCacheRead", "inputCacheCreation")


class Work:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._late = LateRecords(sink)
        self._step = ""
        #: The copies of this step: each file's path, the time, and the copy's name.
        self._copies: list[tuple[str, str, str]] = []

    def begin_step(self, step: str) -> None:
        self._step = step
        self._copies = []

    def usage(self, model: str, record: Json) -> None:
        """A request has no id. A fork keeps its step and its time."""
        counts = counts_of(record.get("usage"), _TOKENS)
        if any(counts):
            self._sink.usage(f"{self._step} {record.get('time')}", model, *counts)

    def call(self, call_id: str, name: str, arguments: object) -> None:
        self._late.call(call_id, name, arguments)

    def result(self, call_id: str, output: str, failed: bool) -> None:
        sink = self._sink
        sink.result(call_id, output, failed)
        if not sink.detailed:
            return
        label, _, handle = output.partition("\n")[0].partition(": ")
        arguments = self._late.arguments_of(call_id)
        if failed:
            code = number_after("".join(output.rpartition("Command failed")[1:]), "Command failed with exit code: ")
            if code and target_of(arguments) == "":
                sink.exited(call_id, code)
        elif label == "task_id":
            self._late.started(call_id, handle)
        elif label == "agent_id":
            sink.spawned(call_id, f"{sink.session.id}/{handle}")
        elif self._copies and sink.wants_files and writes_file(arguments):
            self._tell_copies(target_of(arguments) or "")

    def note(self, record: Json, line: int) -> None:
        """A record that is no part of the conversation."""
        sink = self._sink
        kind = record.get("type")
        if kind == "task.terminated":
            task = fields_of(record.get("info"))
            code = task.get("exitCode")
            if task.get("status") in ("completed", "failed", "timed_out"):
                output = text_of(record.get("outputTail"))
                self._late.ended(text_of(task.get("taskId")), output, code if isinstance(code, int) else None)
        elif kind == "subagent.spawned":
            sink.spawned(text_of(record.get("parentToolCallId")), f"{sink.session.id}/{record.get('subagentId')}")
        elif kind == "turn.ended" and record.get("reason") == "cancelled":
            sink.stopped(line)
        elif kind == "file_history.tracked" and (key := text_of(fields_of(record.get("entry")).get("key"))):
            self._copies.append((text_of(record.get("path")), sink.timestamp, os.path.basename(key)))

    def _tell_copies(self, edited: str) -> None:
        """Only those for its own edit: it also makes them for a subagent's, and they would go to its next."""
        from dejavu._sources.edits import absolute_path
        from dejavu._sources.file_records import Backup

        session = self._sink.session
        folder = os.path.join(os.path.dirname(session.locator), "file-history")
        for path, time, name in self._copies:
            if absolute_path(path, session.cwd) == absolute_path(edited, session.cwd):
                self._sink.backed_up(Backup(path, time, os.path.join(folder, name), precedes_edit=True))
