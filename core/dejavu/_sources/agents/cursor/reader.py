"""The lines of a Cursor transcript."""

from __future__ import annotations

import os
from typing import Any

from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.cursor.chats import describe
from dejavu._sources.content import IMAGE, fields_of, is_injected, output_text, say_unwrapped, text_of
from dejavu._sources.decoding import Shape
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink

_WITHHELD = "[REDACTED]"


class CursorReader(LineReader):
    shape = Shape(
        {"role": None, "message": {"content": dict.fromkeys(("type", "text", "thinking", "input", "content"))}}
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        describe(self.session)
        # No line has a time. Undated, the session would drop out of every filter and sort as the oldest.
        self._written = from_stored(os.path.getmtime(self.session.locator))

    def feed(self, record: Json, line: int) -> None:
        sink, role = self.sink, record.get("role")
        if role not in (USER, ASSISTANT):
            return
        content = record["message"].get("content")
        self.recognised = True
        sink.record(line, self._written)
        blocks = [(None, {"type": "text", "text": content})] if isinstance(content, str) else enumerate(content or ())
        for at, block in blocks:
            kind = fields_of(block).get("type")
            if kind == "text" and role == USER:
                self._prompt(text_of(block.get("text")), at)
            elif kind == "text":
                sink.say(ASSISTANT, text_of(block.get("text")).removesuffix(_WITHHELD).rstrip(), at)
            elif kind == "thinking":
                sink.think(text_of(block.get("thinking")), at)
            elif kind == "tool_use":
                sink.call(text_of(block.get("id")), text_of(block.get("name")), block.get("input"), at)
            elif kind == "tool_result":
                output = output_text(block.get("content"))
                sink.result(text_of(block.get("tool_use_id")), output, bool(block.get("is_error")), block=at)
            elif kind == "image":
                sink.attachment(role, IMAGE, at)

    def _prompt(self, text: str, block: int | None) -> None:
        before, opened, rest = text.partition("<user_query>")
        if not opened:
            self.sink.say(USER, text, block, is_injected(text) or text.lstrip().startswith("<user_info>"))
            return
        typed, closed, after = rest.rpartition("</user_query>")
        say_unwrapped(self.sink, before + after if closed else before, (typed if closed else rest).strip(), block)
