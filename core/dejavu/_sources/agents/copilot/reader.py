"""Copilot CLI's events, in file order."""

from __future__ import annotations

import os
from typing import Any

from dejavu._base.model import ASSISTANT, COMPACTION, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.copilot import EVENTS, WORKSPACE
from dejavu._sources.agents.copilot.workspace import read_workspace
from dejavu._sources.content import count_of, fields_of, is_injected, items_of, output_text, split_leading, text_of
from dejavu._sources.decoding import Shape, parsed_if_json
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink

_DATA = {
    **dict.fromkeys(
        (
            "context",
            "content",
            "transformedContent",
            "source",
            "model",
            "reasoningText",
            "summaryContent",
            "attachments",
        )
    ),
    **dict.fromkeys(("toolCallId", "parentToolCallId", "arguments", "error")),
    "toolRequests": dict.fromkeys(("toolCallId", "arguments")),
    "result": {"content": None},
}
_WRAPPERS = tuple((f"<{tag}>", f"</{tag}>") for tag in ("current_datetime", "reminder", "system_reminder"))
_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class CopilotReader(LineReader):
    shape = Shape({**dict.fromkeys(("type", "timestamp", "agentId")), "data": _DATA})

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        #: The calls that a reply asked for and that have not started. Their start repeats them.
        self._requested: set[str] = set(state[0] if state else ())
        #: Since the program last started. If there are none, its totals at shutdown are all that is known.
        self._has_usage_records = False

    def feed(self, record: Json, line: int) -> None:
        sink = self.sink
        kind = text_of(record.get("type"))
        data = fields_of(record.get("data"))
        # A subagent's turns lie among its parent's.
        in_subagent = bool(record.get("agentId") or data.get("parentToolCallId"))
        sink.record(line, from_stored(record.get("timestamp")), hidden=in_subagent)
        self.recognised = self.recognised or kind in ("session.start", "user.message", "assistant.message")
        if kind == "user.message":
            self._prompt(data)
        elif kind == "assistant.message":
            self._reply(data)
        elif kind == "tool.execution_start":
            call_id = text_of(data.get("toolCallId"))
            if call_id not in self._requested:
                sink.call(call_id, text_of(data.get("toolName")), parsed_if_json(data.get("arguments")))
            self._requested.discard(call_id)
        elif kind == "tool.execution_complete":
            self._result(data)
        elif kind == "session.compaction_complete":
            sink.say(USER, text_of(data.get("summaryContent")), injected=True, note=COMPACTION)
        elif kind in ("session.start", "session.resume") and not self.session.cwd:
            context = fields_of(data.get("context"))
            self.session.cwd = text_of(context.get("cwd"))
            self.session.branch = text_of(context.get("branch"))
        elif kind == "session.usage_record" and sink.detailed:
            self._has_usage_records = True
            usage = fields_of(data.get("usage"))
            self._usage(text_of(record.get("id")) or f"{self.session.id}:{line}", text_of(usage.get("model")), usage)
        elif kind == "session.shutdown" and sink.detailed:
            for model, metrics in fields_of(None if self._has_usage_records else data.get("modelMetrics")).items():
                self._usage(f"{self.session.id}:{line}:{model}", model, fields_of(fields_of(metrics).get("usage")))
            self._has_usage_records = False

    def _usage(self, reply: str, model: str, usage: Json) -> None:
        whole_input, output, read, written = (count_of(usage.get(key)) for key in _TOKENS)
        self.sink.usage(reply, model, max(0, whole_input - read - written), output, read, written)

    def finish(self) -> Any:
        session = self.session
        folder, name = os.path.split(session.locator)
        if name == EVENTS:
            workspace = read_workspace(os.path.join(folder, WORKSPACE))
            session.title = workspace.get("name") or workspace.get("summary", "")
            session.cwd = session.cwd or workspace.get("cwd", "")
            session.branch = session.branch or workspace.get("branch", "")
        return (sorted(self._requested),)

    def _prompt(self, data: Json) -> None:
        text = output_text(data.get("content")) or split_leading(text_of(data.get("transformedContent")), _WRAPPERS)[1]
        sent_by_program = data.get("source") not in (None, "", USER) or text.lstrip().startswith("<skill-context")
        self.sink.say(USER, text, injected=sent_by_program or is_injected(text))
        for attachment in map(fields_of, items_of(data.get("attachments"))):
            name = attachment.get("displayName") or attachment.get("path") or "attachment"
            self.sink.attachment(USER, f"[file: {name}]")

    def _reply(self, data: Json) -> None:
        self.sink.note_model(data.get("model"))
        self.sink.think(text_of(data.get("reasoningText")))
        self.sink.say(ASSISTANT, output_text(data.get("content")))
        for request in map(fields_of, items_of(data.get("toolRequests"))):
            call_id = text_of(request.get("toolCallId"))
            self._requested.add(call_id)
            self.sink.call(call_id, text_of(request.get("name")), parsed_if_json(request.get("arguments")))

    def _result(self, data: Json) -> None:
        call_id = text_of(data.get("toolCallId"))
        result = data.get("result")
        error = data.get("error")
        self._requested.discard(call_id)
        output = text_of(result) or fields_of(result).get("content") or fields_of(error).get("message", error)
        self.sink.result(call_id, output_text(output), data.get("success") is False)
        if isinstance(code := fields_of(data.get("shellExecution")).get("exitCode"), int):
            self.sink.exited(call_id, code)
