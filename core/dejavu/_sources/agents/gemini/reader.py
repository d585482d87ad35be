"""Gemini CLI's records. Later lines change earlier messages, so nothing is told before the log has ended."""

from __future__ import annotations

import os
from typing import Any

from dejavu._base.disk import read_file
from dejavu._base.errors import UnreadableError
from dejavu._base.model import ASSISTANT, COMPACTION, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.gemini.history import SNAPSHOT, ChatHistory
from dejavu._sources.agents.gemini.parts import parts_of, tell_images, tell_result
from dejavu._sources.agents.gemini.projects import project_folder
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import counts_of, fields_of, items_of, say_prompt, text_of
from dejavu._sources.decoding import Shape, loads
from dejavu._sources.hook_context import split_hook_context
from dejavu._sources.late_records import LateRecords
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import note_unknown_records

_CONTEXT = ("<session_context>", "<loaded_context>")
_STOCK_THANKS = "Got it. Thanks for the additional context!"
_TOKENS = ("input", "cached", "output", "thoughts", "tool")
_ENDED = ("success", "error", "cancelled")


class GeminiReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(("sessionId", "projectHash", "kind", "summary", "$set", "$rewindTo", "messages")),
            **dict.fromkeys(("id", "timestamp", "type", "content", "displayContent", "thoughts", "tokens", "model")),
            "$patch": {"removeIds": None},
            "toolCalls": dict.fromkeys(("id", "name", "args", "status", "result")),
        }
    )

    def __init__(self, sink: Sink, state: Any = None, speaker: str = "gemini") -> None:
        """`speaker` is the type of a reply."""
        super().__init__(sink, state)
        self._speaker = speaker
        self._history = ChatHistory()
        self._project_hash = ""
        self._fed = False
        self._late = LateRecords(sink)
        self._answered: set[str] = set()

    def feed(self, record: Json, line: int) -> None:
        self._fed = True
        if "$set" in record:
            self._metadata(record["$set"], line)
        elif "$rewindTo" in record:
            # A target that was on a broken line must not cost the whole session.
            if record["$rewindTo"] in self._history or not self.session.broken:
                self._history.rewind(record["$rewindTo"])
        elif "$patch" in record:  # Its `updates` only restate messages in the form that the model gets.
            if record["$patch"].get("removeIds"):
                self._history.end_compaction()
        elif "sessionId" in record:
            self.recognised = True
            self._metadata(record, line)
        elif record.get("type") in (USER, "gemini", self._speaker):
            self.recognised = True
            self._history.put(record, line)
        elif "id" in record:  # A notice, which a rewind may name.
            self._history.put({"id": record["id"]}, line)

    def _metadata(self, fields: Json, line: int) -> None:
        session = self.session
        session.id = session.id or text_of(fields.get("sessionId"))
        session.subagent = session.subagent or fields.get("kind") == "subagent"
        self._project_hash = self._project_hash or text_of(fields.get("projectHash"))
        if not session.subagent:  # A subagent keeps its result there.
            session.title = text_of(fields.get("summary")) or session.title
        if isinstance(messages := fields.get("messages"), list):
            self._history.replace(list(map(fields_of, messages)), line)

    def finish(self) -> Any:
        sink = self.sink
        session = self.session
        entries = self._history.entries
        session.cwd = session.cwd or project_folder(session, self._project_hash)
        if session.subagent:
            session.id = session.id or os.path.splitext(os.path.basename(session.locator))[0]
        if self._fed and not self.recognised:
            note_unknown_records(session)
        for position, entry in enumerate(entries, 1):
            message = entry.message
            sink.record(position, from_stored(message.get("timestamp")), {"line": entry.line} if entry.line else {})
            try:
                if message.get("type") == USER and not entry.is_copy:
                    self._prompt(message)
                elif message.get("type") in ("gemini", self._speaker) and not entry.is_copy:
                    self._reply(message)
            except MALFORMED as error:
                sink.skip_record(error)
        sink.abandon([position for position, entry in enumerate(entries, 1) if entry.abandoned])
        return None

    def _prompt(self, message: Json) -> None:
        sink = self.sink
        parts = parts_of(message.get("content"))
        # Where the two differ, `content` also holds the files that were attached.
        for part in parts_of(message["displayContent"]) if message.get("displayContent") else parts:
            text = text_of(part.get("text"))
            if text.lstrip().startswith(SNAPSHOT):
                sink.say(USER, text, injected=True, note=COMPACTION)
            elif not text.lstrip().startswith(_CONTEXT) and split_hook_context(text)[1]:
                say_prompt(sink, text)
        for part in parts:
            response = fields_of(part.get("functionResponse"))
            if response and text_of(response.get("id")) not in self._answered:
                self._result(text_of(response.get("id")), text_of(response.get("name")), [part])
        if not any("functionResponse" in part for part in parts):
            tell_images(sink, parts)

    def _reply(self, message: Json) -> None:
        sink = self.sink
        parts = parts_of(message.get("content"))
        sink.note_model(message.get("model"))
        thoughts = [_thought(fields_of(thought)) for thought in items_of(message.get("thoughts"))]
        for thought in thoughts or [text_of(part.get("text")) for part in parts if part.get("thought")]:
            sink.think(thought)
        text = "".join(text_of(part.get("text")) for part in parts if not part.get("thought"))
        sink.say(ASSISTANT, text, injected=text == _STOCK_THANKS)
        calls = items_of(message.get("toolCalls")) or [part["functionCall"] for part in parts if "functionCall" in part]
        for call in map(fields_of, calls):
            call_id = text_of(call.get("id"))
            name = text_of(call.get("name"))
            status = call.get("status")
            self._late.call(call_id, name, call.get("args"))
            self._answered.discard(call_id)
            if call.get("result") or status in _ENDED:
                failed = status in ("error", "cancelled")
                self._result(call_id, name, parts_of(call.get("result")), failed, call.get("resultDisplay"))
            if child := text_of(call.get("agentId")):
                sink.spawned(call_id, child)
        if sink.detailed and (tokens := fields_of(message.get("tokens"))):
            read, cached, output, reasoning, for_tools = counts_of(tokens, _TOKENS)
            reply = f"{message.get('id')}:{sink.timestamp}"
            model = text_of(message.get("model"))
            sink.usage(reply, model, max(0, read - cached) + for_tools, output + reasoning, cached, 0)

    def _result(self, call_id: str, name: str, parts: list[Json], failed: bool = False, shown: object = None) -> None:
        self._answered.add(call_id)
        tell_result(self.sink, self._late, call_id, name, parts, failed, shown)


def _thought(thought: Json) -> str:
    subject = text_of(thought.get("subject"))
    description = text_of(thought.get("description"))
    return f"**{subject}** {description}" if subject else description


def read_document(sink: Sink, speaker: str = "gemini") -> None:
    """An older session: one JSON object with all its messages."""
    data = read_file(sink.session.locator)
    sink.session.size = len(data)
    reader = GeminiReader(sink, None, speaker)
    try:
        if data:
            reader.feed(loads(data), 0)
    except MALFORMED as error:
        raise UnreadableError("not a JSON object") from error
    reader.finish()
