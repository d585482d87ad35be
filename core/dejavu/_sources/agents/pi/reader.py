"""Pi's records: a tree of messages and metadata. omp and OpenClaw build on them."""

from __future__ import annotations

from dejavu._base.ids import is_uuid
from dejavu._base.model import ASSISTANT, COMPACTION, IN_TOOL, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.pi.nested import exit_code_in, subagent_messages, tell_nested_work
from dejavu._sources.content import (
    IMAGE,
    count_of,
    counts_of,
    fields_of,
    items_of,
    joined_texts,
    output_text,
    say_unwrapped,
    split_leading,
    text_of,
)
from dejavu._sources.decoding import Shape
from dejavu._sources.files import stem
from dejavu._sources.late_records import LateRecords
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink
from dejavu._sources.tree import PREVIOUS, Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_BLOCK = {"type": None, "text": None, "arguments": None, "thinking": None}
MESSAGE_FIELDS = {
    **dict.fromkeys(("role", "timestamp", "command", "output", "summary", "model", "attribution", "isError")),
    "content": _BLOCK,
}
RECORD_FIELDS = {
    **dict.fromkeys(("type", "id", "parentId", "timestamp", "cwd", "parentSession", "name", "title", "summary")),
    "message": MESSAGE_FIELDS,
}
_WRAPPERS = (('<file name="', "</file>"), ('<skill name="', "</skill>"))


class PiReader(LineReader):
    shape = Shape(RECORD_FIELDS, speech_signs=(b'"wasCustom":',))

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        self.tree = Tree(state)
        self.late = LateRecords(sink)

    def feed(self, record: Json, line: int) -> None:
        kind = record.get("type")
        if kind == "session":
            self.recognised = True
            self.header(record)
        elif self.link(record, line):
            self.sink.record(line, from_stored(record.get("timestamp")), self.ref(line))
            if kind == "message":
                self.recognised = True
                message = record["message"]
                self.sink.timestamp = self.sink.timestamp or from_stored(message.get("timestamp"))
                self.message(record, message)
            else:
                self.other(record, kind)

    def finish(self) -> Any:
        self.sink.abandon(self.tree.abandoned())
        return self.tree.window()

    def ref(self, line: int) -> Json | None:
        """Where a record lies, if not on that line of a file."""
        return None

    def header(self, record: Json) -> None:
        session = self.session
        session.id = session.id or text_of(record.get("id"))
        session.cwd = session.cwd or text_of(record.get("cwd"))
        session.title = session.title or text_of(record.get("title"))
        if not session.subagent:
            origin = stem(text_of(record.get("parentSession")).replace("\\", "/"))
            session.origin = origin[-36:] if is_uuid(origin[-36:]) else origin.rpartition("Z_")[2]

    def link(self, record: Json, line: int) -> bool:
        """Add a record to the tree; False if it repeats one. Version 1 has no links, and reads in order."""
        return self.tree.add(record.get("id") or line, record.get("parentId", PREVIOUS), line, self.is_turn(record))

    def is_turn(self, record: Json) -> bool:
        """Whether the record shows where the user carried on, as a setting or an extension's note does not."""
        if record.get("type") == "message":
            return fields_of(record.get("message")).get("role") != "system"
        return record.get("type") in ("branch_summary", "compaction")

    def other(self, record: Json, kind: object) -> None:
        """Any record that is neither the header nor a message."""
        if kind in ("compaction", "branch_summary"):
            note = COMPACTION if kind == "compaction" else ""
            self.sink.say(USER, text_of(record.get("summary")), injected=True, note=note)
        elif kind == "session_info":
            self.session.title = text_of(record.get("name"))
        if self.sink.detailed:  # Summaries and other side requests have tokens of their own.
            self.usage(record, record)

    def message(self, record: Json, message: Json) -> None:
        role = message.get("role")
        sink = self.sink
        if role == "toolResult":
            self.result(message)
            if sink.detailed:
                self._nested_usage(record, message)
            if "details" in message and not message.get("isError"):
                sink.say(USER, self.answers(message.get("toolName"), fields_of(message["details"])), note=IN_TOOL)
        elif role == ASSISTANT:
            self.content(role, message.get("content"))
            sink.note_model(message.get("model"))
            if sink.detailed:
                self.usage(record, message)
        elif role == USER:
            is_from_agent = message.get("attribution") == "agent" and not self.session.subagent
            self.content(role, message.get("content"), is_from_agent)
        elif role == "bashExecution":  # The user's own `!command`: searchable, but no call of the model.
            sink.hidden = True
            sink.call("", "bash", text_of(message.get("command")))
            sink.result("", text_of(message.get("output")))

    def usage(self, record: Json, holder: Json, part: str = "") -> None:
        if isinstance(usage := holder.get("usage"), dict):
            counts = counts_of(usage, ("input", "output", "cacheRead", "cacheWrite"))
            hour = count_of(usage.get("cacheWrite1h") or fields_of(usage.get("cttl")).get("ephemeral1h"))
            is_sum = holder.get("role") == "toolResult"  # Of whichever models the tool asked.
            usual = "" if is_sum else "".join(self.session.models[-1:])
            model = text_of(holder.get("responseModel") or holder.get("model")) or usual
            reply = f"{record.get('id')}{part}:{self.sink.timestamp}"
            self.sink.usage(reply, model, *counts, hour_write=hour, tier=self.tier(holder), is_sum=is_sum)

    def _nested_usage(self, record: Json, result: Json) -> None:
        replies = [message for message in subagent_messages(result) if message.get("usage")]
        for at, holder in enumerate(replies or [result]):
            self.usage(record, holder, f"/{at}")

    def tier(self, holder: Json) -> str:
        """How a request was served. Pi does not record that."""
        return ""

    def answers(self, tool: object, details: Json) -> str:
        """What the user chose or wrote, if the tool is one of the extensions for questions that come with Pi."""
        if tool not in ("question", "questionnaire") or details.get("cancelled"):
            return ""
        answers = [fields_of(answer) for answer in items_of(details.get("answers")) or [details]]
        return joined_texts(answer.get("label", answer.get("answer")) for answer in answers if "wasCustom" in answer)

    def content(self, role: str, content: Any, injected: bool = False) -> None:
        sink = self.sink
        blocks = [(None, {"type": "text", "text": content})] if isinstance(content, str) else enumerate(content or ())
        for at, block in blocks:
            kind = block.get("type") if isinstance(block, dict) else None
            if kind == "toolCall":
                self.late.call(text_of(block.get("id")), text_of(block.get("name")), block.get("arguments"), at)
            elif kind == "text" and (injected or role == ASSISTANT):
                sink.say(role, text_of(block.get("text")), at, injected)
            elif kind == "text":
                say_unwrapped(sink, *self.unwrap(text_of(block.get("text"))), at)
            elif kind == "thinking":
                sink.think(text_of(block.get("thinking")), at)
            elif kind == "image":
                sink.attachment(role, IMAGE, at)

    def unwrap(self, text: str) -> tuple[str, str]:
        """User text as (what the agent added, what was typed)."""
        return split_leading(text, _WRAPPERS)

    def result(self, message: Json) -> None:
        sink = self.sink
        call_id = text_of(message.get("toolCallId"))
        output = sink.own_output(output_text(message.get("content")))
        failed = bool(message.get("isError"))
        sink.result(call_id, output, failed, text_of(message.get("toolName")))
        if not sink.detailed:
            return
        details = fields_of(message.get("details"))
        code = details.get("exitCode")
        if not isinstance(code, int) and failed:
            code = exit_code_in(output)
        if isinstance(code, int):
            sink.exited(call_id, code)
        if not failed:
            self.late.edited(call_id, text_of(details.get("patch")))
        tell_nested_work(self.late, call_id, message)
        self.outcome(call_id, text_of(message.get("toolName")), output, details)

    def outcome(self, call_id: str, tool: str, output: str, details: Json) -> None:
        """What else a result's details tell a detailed sink."""
