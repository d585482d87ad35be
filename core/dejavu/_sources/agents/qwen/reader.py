"""Qwen Code's records: a tree, whose messages are made of Gemini's parts."""

from __future__ import annotations

from typing import Any

from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.gemini.parts import parts_of, tell_images, tell_result
from dejavu._sources.content import count_of, fields_of, items_of, say_prompt, say_summary, text_of
from dejavu._sources.decoding import Shape
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink
from dejavu._sources.tree import PREVIOUS, Tree

_ATTACHED = "--- Content from referenced files ---"
#: The kinds of user record that a timer or a background task sends.
_UNTYPED = ("notification", "cron")
_TOKENS = ("promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount")


class QwenReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(("uuid", "parentUuid", "type", "subtype", "timestamp", "cwd", "gitBranch", "model")),
            "message": None,
            "forkedFrom": None,
            "toolCallResult": {"status": None},
            "systemPayload": {"customTitle": None, "compressedHistory": None},
        }
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        self._tree = Tree(state)

    def feed(self, record: Json, line: int) -> None:
        session = self.session
        kind = record.get("type")
        if kind not in (USER, ASSISTANT, "tool_result", "system"):
            return
        self.recognised = True
        is_turn = kind != "system" or record.get("subtype") == "rewind"
        if not self._tree.add(record.get("uuid") or line, record.get("parentUuid", PREVIOUS), line, is_turn):
            return
        if not session.cwd:
            session.cwd = text_of(record.get("cwd"))
            session.branch = text_of(record.get("gitBranch"))
            session.origin = text_of(fields_of(record.get("forkedFrom")).get("sessionId"))
        self.sink.record(line, from_stored(record.get("timestamp")))
        parts = parts_of(fields_of(record.get("message")).get("parts"))
        if kind == USER:
            self._prompt(parts, record.get("subtype") in _UNTYPED)
        elif kind == ASSISTANT:
            self._reply(record, parts)
        elif kind == "tool_result":
            self._results(record, parts)
        else:
            self._note(fields_of(record.get("systemPayload")))

    def finish(self) -> Any:
        self.sink.abandon(self._tree.abandoned())
        return self._tree.window()

    def _prompt(self, parts: list[Json], is_injected: bool) -> None:
        typed, marker, attached = "".join(text_of(part.get("text")) for part in parts).partition(_ATTACHED)
        self.sink.aside(USER, marker + attached)
        if is_injected:
            self.sink.say(USER, typed, injected=True)
        else:
            say_prompt(self.sink, typed.rstrip())
        tell_images(self.sink, parts)

    def _reply(self, record: Json, parts: list[Json]) -> None:
        sink = self.sink
        sink.note_model(record.get("model"))
        sink.think("".join(text_of(part.get("text")) for part in parts if part.get("thought")))
        sink.say(ASSISTANT, "".join(text_of(part.get("text")) for part in parts if not part.get("thought")))
        for call in filter(None, (fields_of(part.get("functionCall")) for part in parts)):
            sink.call(text_of(call.get("id")), text_of(call.get("name")), call.get("args"))
            if call.get("name") == "exit_plan_mode":
                sink.say(ASSISTANT, text_of(fields_of(call.get("args")).get("plan")))
        if tokens := fields_of(record.get("usageMetadata")):
            read, cached, output = (count_of(tokens.get(key)) for key in _TOKENS)
            model = text_of(record.get("model"))
            sink.usage(text_of(record.get("uuid")), model, max(0, read - cached), output, cached, 0)

    def _results(self, record: Json, parts: list[Json]) -> None:
        failed = fields_of(record.get("toolCallResult")).get("status") in ("error", "cancelled")
        for part in parts:
            if response := fields_of(part.get("functionResponse")):
                tell_result(self.sink, text_of(response.get("id")), text_of(response.get("name")), [part], failed)

    def _note(self, payload: Json) -> None:
        self.session.title = text_of(payload.get("customTitle")) or self.session.title
        for summary in items_of(payload.get("compressedHistory"))[:1]:
            parts = parts_of(fields_of(summary).get("parts"))
            say_summary(self.sink, "".join(text_of(part.get("text")) for part in parts))
