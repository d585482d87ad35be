"""Copilot CLI's events, in file order."""

from __future__ import annotations

import os
from typing import Any

from dejavu._base.model import ASSISTANT, COMPACTION, IN_TOOL, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.copilot import EVENTS, WORKSPACE
from dejavu._sources.agents.copilot.outcomes import Outcomes
from dejavu._sources.agents.copilot.tokens import Tokens
from dejavu._sources.agents.copilot.workspace import read_workspace
from dejavu._sources.content import fields_of, is_injected, items_of, output_text, split_leading, text_of
from dejavu._sources.decoding import Shape, parsed_if_json
from dejavu._sources.late_records import LateRecords
from dejavu._sources.lines import LineReader
from dejavu._sources.questions import OpenQuestions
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
    **dict.fromkeys(("toolCallId", "toolName", "parentToolCallId", "arguments", "error", "isAutopilotContinuation")),
    "toolRequests": dict.fromkeys(("toolCallId", "name", "arguments")),
    "result": {"content": None},
}
_WRAPPERS = tuple((f"<{tag}>", f"</{tag}>") for tag in ("current_datetime", "reminder", "system_reminder"))
_ANSWERED = ("User responded: ", "User selected: ")


class CopilotReader(LineReader):
    shape = Shape({**dict.fromkeys(("type", "timestamp", "agentId")), "data": _DATA})

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        #: The calls that a reply asked for and that have not started. Their start repeats them.
        self._requested: set[str] = set(state[0] if state else ())
        self._questions = OpenQuestions(state[1] if state else ())
        #: The call that started each subagent.
        self._callers: dict[str, str] = {}
        self._late = LateRecords(sink)
        self._outcomes = Outcomes(sink, self._late)
        self._tokens = Tokens(sink)

    def feed(self, record: Json, line: int) -> None:
        sink = self.sink
        kind = text_of(record.get("type"))
        data = fields_of(record.get("data"))
        # A subagent's turns lie among its parent's.
        in_subagent = bool(record.get("agentId") or data.get("parentToolCallId"))
        sink.record(line, from_stored(record.get("timestamp")), hidden=in_subagent)
        self.recognised = self.recognised or kind in ("session.start", "user.message", "assistant.message")
        caller = text_of(data.get("parentToolCallId")) or self._callers.get(text_of(record.get("agentId")), "")
        if sink.detailed:
            self._tokens.feed(text_of(record.get("id")) + sink.timestamp or f"{self.session.id}:{line}", kind, data)
        if kind == "user.message":
            self._prompt(data)
        elif kind == "assistant.message":
            self._reply(data, caller)
        elif kind == "tool.execution_start":
            call_id = text_of(data.get("toolCallId"))
            if call_id not in self._requested:
                self._call(call_id, text_of(data.get("toolName")), data.get("arguments"), caller)
            self._requested.discard(call_id)
        elif kind == "tool.execution_complete":
            self._result(data)
        elif kind == "session.compaction_complete":
            sink.say(USER, text_of(data.get("summaryContent")), injected=True, note=COMPACTION)
        elif kind in ("session.start", "session.resume") and not self.session.cwd:
            context = fields_of(data.get("context"))
            self.session.cwd = text_of(context.get("cwd"))
            self.session.branch = text_of(context.get("branch"))
        elif kind == "subagent.started" and record.get("agentId"):
            self._callers[text_of(record["agentId"])] = text_of(data.get("toolCallId"))
        elif kind == "system.notification":
            self._outcomes.of_notice(fields_of(data.get("kind")))

    def finish(self) -> Any:
        session = self.session
        self._outcomes.finish()
        folder, name = os.path.split(session.locator)
        if name == EVENTS:
            workspace = read_workspace(os.path.join(folder, WORKSPACE))
            session.title = workspace.get("name") or workspace.get("summary", "")
            session.cwd = session.cwd or workspace.get("cwd", "")
            session.branch = session.branch or workspace.get("branch", "")
        return sorted(self._requested), self._questions.state

    def _prompt(self, data: Json) -> None:
        text = output_text(data.get("content")) or split_leading(text_of(data.get("transformedContent")), _WRAPPERS)[1]
        sent_by_program = data.get("source") not in (None, "", USER) or text.lstrip().startswith("<skill-context")
        is_nudge = bool(data.get("isAutopilotContinuation"))
        self.sink.say(USER, text, injected=sent_by_program or is_nudge or is_injected(text))
        for attachment in map(fields_of, items_of(data.get("attachments"))):
            name = attachment.get("displayName") or attachment.get("path") or "attachment"
            self.sink.attachment(USER, f"[file: {name}]")

    def _reply(self, data: Json, caller: str) -> None:
        self.sink.note_model(data.get("model"))
        self.sink.think(text_of(data.get("reasoningText")))
        self.sink.say(ASSISTANT, output_text(data.get("content")))
        for request in map(fields_of, items_of(data.get("toolRequests"))):
            call_id = text_of(request.get("toolCallId"))
            self._requested.add(call_id)
            self._call(call_id, text_of(request.get("name")), request.get("arguments"), caller)

    def _call(self, call_id: str, name: str, stored: object, caller: str) -> None:
        arguments = parsed_if_json(stored)
        self.sink.call(call_id, name, arguments)
        self._late.note(call_id, name, arguments, caller or call_id)
        self._questions.note(call_id, name)
        if name in ("task_complete", "exit_plan_mode"):
            self.sink.say(ASSISTANT, text_of(fields_of(arguments).get("summary")), note=IN_TOOL)

    def _result(self, data: Json) -> None:
        call_id = text_of(data.get("toolCallId"))
        result = data.get("result")
        error = data.get("error")
        self._requested.discard(call_id)
        output = text_of(result) or fields_of(result).get("content") or fields_of(error).get("message", error)
        text = output_text(output)
        self.sink.result(call_id, text, data.get("success") is False)
        if self._questions.close(call_id) and text.startswith(_ANSWERED):
            self.sink.say(USER, text.partition(": ")[2], note=IN_TOOL)
        if self.sink.detailed:
            self._outcomes.of_result(call_id, text, data)
