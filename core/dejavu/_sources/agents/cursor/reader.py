"""The messages of Cursor's CLI, from a transcript's lines or the blobs of a chat's database."""

from __future__ import annotations

import os
from typing import Any

from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.cursor.chats import describe_transcript
from dejavu._sources.agents.cursor.speech import answer_text, say_plan, say_query, time_in
from dejavu._sources.content import IMAGE, fields_of, items_of, number_after, output_text, text_of
from dejavu._sources.decoding import Shape
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink

ROLES = (USER, ASSISTANT, "tool")
_WITHHELD = "[REDACTED]"
_ANSWERS = "User questions responses:"
_CHOSEN = "Selected option(s) "


class Messages:
    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        # Only newer prompts have a time. Undated, the session would drop out of every filter and sort as the oldest.
        self._time = from_stored(os.path.getmtime(sink.session.locator))
        self._asked: object = None

    def tell(self, position: int, role: str, content: object, ref: Json | None = None) -> None:
        blocks: list[tuple[int | None, Json]] = [(at, fields_of(block)) for at, block in enumerate(items_of(content))]
        if isinstance(content, str):
            blocks = [(None, {"type": "text", "text": content})]
        for _, block in blocks if role == USER else ():
            self._time = time_in(text_of(block.get("text"))) or self._time
        self.sink.record(position, self._time, ref)
        for at, block in blocks:
            self._block(role, block, at)

    def _block(self, role: str, block: Json, at: int | None) -> None:
        sink = self.sink
        kind = text_of(block.get("type")).replace("-", "_")
        if kind == "text" and role == USER:
            say_query(sink, text_of(block.get("text")), at)
        elif kind == "text":
            sink.say(ASSISTANT, text_of(block.get("text")).removesuffix(_WITHHELD).rstrip(), at)
        elif kind in ("thinking", "reasoning"):
            sink.think(text_of(block.get("thinking") or block.get("text")), at)
        elif kind in ("tool_use", "tool_call"):
            name = text_of(block.get("name") or block.get("toolName"))
            arguments = block.get("input", block.get("args"))
            sink.call(text_of(block.get("id") or block.get("toolCallId")), name, arguments, at)
            say_plan(sink, name, arguments, at)
            if name == "AskQuestion":
                self._asked = arguments
        elif kind == "tool_result":
            self._result(block, at)
        elif kind == "image":
            sink.attachment(USER if role == USER else ASSISTANT, IMAGE, at)

    def _result(self, block: Json, at: int | None) -> None:
        call_id = text_of(block.get("tool_use_id") or block.get("toolCallId"))
        output = output_text(block.get("content", block.get("result")))
        self.sink.result(call_id, output, bool(block.get("is_error") or block.get("isError")), block=at)
        if output.startswith("Exit code: "):
            self.sink.exited(call_id, number_after(output, "Exit code: "))
        elif self._asked and output.startswith(_ANSWERS):
            answers = (_answer(self._asked, line) for line in output.split("\nQuestion ")[1:])
            self.sink.say(USER, "\n".join(filter(None, answers)), at)


def _answer(asked: object, line: str) -> str:
    question, _, given = line.partition(": ")
    if given.startswith(_CHOSEN):
        chosen, _, typed = given.removeprefix(_CHOSEN).partition(", freeform: ")
        return answer_text(asked, question, [*chosen.split(", ")], typed)
    return "" if given == "No answer provided" else given


class CursorReader(LineReader):
    shape = Shape({"role": None, "message": {"content": None}})

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        describe_transcript(sink)
        self._messages = Messages(sink)

    def feed(self, record: Json, line: int) -> None:
        if record.get("role") in ROLES and isinstance(record.get("message"), dict):
            self.recognised = True
            self._messages.tell(line, record["role"], record["message"].get("content"))
