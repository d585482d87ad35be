"""Grok Build's `updates.jsonl`: what it sent to its screen, in the Agent Client Protocol."""

from __future__ import annotations

from typing import Any

from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.grok import neighbours
from dejavu._sources.agents.grok.results import exit_code, tell_result
from dejavu._sources.base import MustRereadError
from dejavu._sources.content import IMAGE, argument_text, between, fields_of, is_injected, say_summary, text_of
from dejavu._sources.decoding import Shape
from dejavu._sources.late_records import LateRecords
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink

_UPDATE = (
    "sessionUpdate", "content", "_meta", "toolCallId", "title", "status", "rawInput", "rawOutput",
    "target_prompt_index", "checkpoint_file",
)  # fmt: skip
_STREAMED = ("agent_message_chunk", "agent_thought_chunk")
_STEERING = ("The user sent a message while you were working:", "The user interrupted the previous turn:")


class GrokReader(LineReader):
    shape = Shape({"timestamp": None, "params": {"update": dict.fromkeys(_UPDATE), "_meta": None}})

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        neighbours.describe(self.session)
        self._late = LateRecords(sink)
        #: The kind of text that is being streamed, and its pieces so far.
        self._streamed = ""
        self._pieces: list[str] = []
        #: The line on which each prompt began, by its number.
        self._prompts: dict[int, int] = {}
        #: The calls that ask for a subagent, by its description: the record of its start names no call.
        self._delegations: dict[str, str] = {}
        #: The turn that started each subagent, and the subagents that have ended.
        self._spawned: dict[str, object] = {}
        self._ended: list[str] = []

    def feed(self, record: Json, line: int) -> None:
        params = fields_of(record.get("params"))
        update = fields_of(params.get("update"))
        if not (kind := text_of(update.get("sessionUpdate"))):
            return
        self.recognised = True
        if kind != self._streamed:
            self._flush()
            # A fork gives its copies a new `timestamp`, and leaves the other alone.
            time = fields_of(params.get("_meta")).get("agentTimestampMs") or record.get("timestamp")
            is_by_hand = text_of(update.get("toolCallId")).startswith("bash-mode-")
            self.sink.record(line, from_stored(time), hidden=is_by_hand)
        if kind in _STREAMED:
            self._streamed = kind
            self._pieces.append(text_of(fields_of(update.get("content")).get("text")))
        elif kind == "user_message_chunk":
            self._prompt(fields_of(update.get("content")), fields_of(update.get("_meta")), line)
        elif kind in ("tool_call", "tool_call_update"):
            self._tool(kind, update)
        elif kind == "compaction_checkpoint":
            say_summary(self.sink, neighbours.summary_of(self.session, text_of(update.get("checkpoint_file"))))
        elif kind == "rewind_marker":
            self._rewind(update["target_prompt_index"], line)
        elif self.sink.detailed:
            self._progress(kind, update, line)

    def finish(self) -> Any:
        may_go_on = self._streamed or self.session.problem
        self._flush()
        return None if may_go_on else True

    def _flush(self) -> None:
        if self._streamed == "agent_thought_chunk":
            self.sink.think("".join(self._pieces))
        elif self._streamed:
            self.sink.say(ASSISTANT, "".join(self._pieces))
        self._streamed = ""
        self._pieces = []

    def _prompt(self, content: Json, facts: Json, line: int) -> None:
        sink = self.sink
        sink.note_model(facts.get("modelId"))
        if isinstance(number := facts.get("promptIndex"), int):
            self._prompts.setdefault(number, line)
        marks = fields_of(content.get("_meta"))
        if content.get("type") == "image":
            sink.attachment(USER, IMAGE)
        elif content.get("type") != "text":
            sink.aside(USER, argument_text(content.get("resource") or content.get("uri")))
        elif "bash_command" not in marks:
            sent = text_of(content.get("text"))
            steering = between(sent, "<user_query>", "</user_query>").strip() if sent.startswith(_STEERING) else ""
            typed = text_of(marks.get("displayText")) or steering or sent
            if typed != sent:
                sink.aside(USER, sent.replace(typed, "", 1))
            is_bare_command = facts.get("hostTurn") and len(typed.split()) == 1
            is_untyped = facts.get("hideFromScrollback") or is_bare_command or is_injected(typed)
            sink.say(USER, typed, injected=bool(is_untyped))

    def _rewind(self, target: int, line: int) -> None:
        if self.is_tail:
            raise MustRereadError
        self.sink.abandon(range(self._prompts.get(target, line), line))
        self._prompts = {number: start for number, start in self._prompts.items() if number < target}

    def _tool(self, kind: str, update: Json) -> None:
        call_id = text_of(update.get("toolCallId"))
        if kind == "tool_call":
            tool = fields_of(fields_of(update.get("_meta")).get("x.ai/tool"))
            self._late.call(call_id, text_of(tool.get("name") or update.get("title")), update.get("rawInput"))
            if "prompt" in (arguments := fields_of(update.get("rawInput"))):
                self._delegations[text_of(arguments.get("description"))] = call_id
        if update.get("status") in ("completed", "failed"):
            tell_result(self.sink, self._late, call_id, update)

    def _progress(self, kind: str, update: Json, line: int) -> None:
        if kind == "task_backgrounded":
            self._late.started(text_of(update.get("tool_call_id")), text_of(update.get("task_id")))
        elif kind == "task_completed" and not (task := update["task_snapshot"]).get("explicitly_killed"):
            self._late.ended(text_of(task.get("task_id")), text_of(task.get("output")), exit_code(task))
        elif kind == "subagent_spawned":
            self._spawned[child := text_of(update.get("child_session_id"))] = update.get("parent_prompt_id")
            self.sink.spawned(self._delegations.pop(text_of(update.get("description")), ""), child)
        elif kind == "subagent_finished":
            self._ended.append(text_of(update.get("child_session_id")))
        elif kind == "turn_completed":
            if update.get("stop_reason") == "cancelled":
                self.sink.stopped(line)
            within = [child for child in self._ended if self._spawned.get(child) == update.get("prompt_id")]
            self._ended = []
            if self.sink.wants_usage:
                neighbours.tell_usage(self.sink, update, within)
