"""Hermes's `messages` table: live rows, compacted ones, undone ones, and the copies that a compaction makes."""

from __future__ import annotations

import sqlite3
from typing import Any

from dejavu._base.errors import UnreadableError
from dejavu._base.model import ASSISTANT, COMPACTION, IN_TOOL, USER, Json
from dejavu._base.sqlite import require_columns, selection
from dejavu._base.text.jsontext import compact
from dejavu._base.times import from_stored
from dejavu._sources.agents.hermes.copies import CompactionCopies
from dejavu._sources.agents.hermes.sessions import describe, report_usage, subagents_by_task
from dejavu._sources.agents.hermes.texts import SUMMARY_STARTS, plain, split_prompt, split_summary, typed_in_result
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import IMAGE, fields_of, items_of, number_after, output_text, say_unwrapped, text_of
from dejavu._sources.decoding import loads, parsed_if_json
from dejavu._sources.documents import load_document
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink

_COLUMNS = (
    "role", "content", "timestamp", "active", "compacted", "tool_calls", "tool_call_id", "tool_name", "reasoning",
    "reasoning_content",
)  # fmt: skip


def read_session(database: sqlite3.Connection, sink: Sink) -> None:
    session = sink.session
    describe(database, session)
    present = require_columns(database, "messages", "id", "session_id", "role", "content")
    reader = _Reader(database, sink, CompactionCopies(_summary_times(database, session.id, present)))
    query = f"SELECT {selection(present, *_COLUMNS)} FROM messages WHERE session_id = ? ORDER BY id"
    for position, values in enumerate(database.execute(query, (session.id,)), 1):
        session.size += sum(len(value) for value in values if isinstance(value, str))
        try:
            reader.feed(dict(zip(_COLUMNS, values, strict=True)), position)
        except MALFORMED as error:
            sink.skip_record(error)
    sink.abandon(reader.undone)
    if sink.detailed:
        report_usage(database, sink)


def read_document(sink: Sink) -> None:
    """Its messages are as the model got them, and have no times of their own."""
    session = sink.session
    document = fields_of(load_document(session))
    if "messages" not in document:
        raise UnreadableError("unknown layout: it has no messages")
    session.id = text_of(document.get("session_id"))
    sink.note_model(document.get("model"))
    reader = _Reader(None, sink, CompactionCopies([]))
    messages = items_of(document["messages"])
    for position, message in enumerate(map(fields_of, messages), 1):
        time = document.get("last_updated" if position == len(messages) else "session_start")
        stored = {"content": output_text(message.get("content")), "tool_calls": compact(message.get("tool_calls"))}
        reader.feed(dict.fromkeys(_COLUMNS) | {"timestamp": time} | message | stored, position)


def _summary_times(database: sqlite3.Connection, session_id: str, present: set[str]) -> list[float]:
    if not present >= {"timestamp", "compacted"}:
        return []
    is_summary = " OR ".join("instr(substr(CAST(content AS BLOB), 1, 80), CAST(? AS BLOB))" for _ in SUMMARY_STARTS)
    query = f"SELECT timestamp FROM messages WHERE session_id = ? AND role != 'tool' AND ({is_summary})"
    return [_seconds(time) for (time,) in database.execute(query, (session_id, *SUMMARY_STARTS))]


def _seconds(value: object) -> float:
    return value if isinstance(value, (int, float)) else 0.0


class _Reader:
    def __init__(self, database: sqlite3.Connection | None, sink: Sink, copies: CompactionCopies) -> None:
        self._database = database
        self._sink = sink
        self._copies = copies
        self._late = LateRecords(sink)
        self._subagents: dict[str, list[str]] | None = None
        self.undone: list[int] = []

    def feed(self, row: Json, position: int) -> None:
        sink = self._sink
        role = row["role"]
        if role not in (USER, ASSISTANT, "tool"):
            return
        sink.record(position, from_stored(row["timestamp"]))
        if _is_undone(row):
            self.undone.append(position)
        content = row["content"]
        text, images = plain(content.decode("utf-8", "replace") if isinstance(content, bytes) else text_of(content))
        if role == "tool":
            # A compaction may shorten the output in its copy, so the call's id is what stays the same.
            if not self._is_copy(row, row["tool_call_id"] or text):
                self._result(row, "\n".join([text, *[IMAGE] * images]))
            return
        before, summary, after = split_summary(text)
        calls = self._calls_in(row)
        if before or not summary:
            self._message(row, before, images, calls)
        if summary and not self._is_copy(row, summary):
            sink.say(USER, summary, injected=True, note=COMPACTION)
        if summary and not before and (after or calls):
            self._message(row, after, images, calls)

    def _calls_in(self, row: Json) -> list[Json]:
        try:
            return [call for call in items_of(loads(row["tool_calls"] or "[]")) if isinstance(call, dict)]
        except MALFORMED:
            self._sink.session.broken += 1
            return []

    def _is_copy(self, row: Json, *said: object) -> bool:
        key = (row["role"], hash(said))
        time = _seconds(row["timestamp"])
        original = self._copies.original(key, time)
        if row["compacted"]:
            self._copies.remember(key, time, original or self._sink.position)
        if original and _is_undone(row):
            self.undone.append(original)
        return original is not None

    def _message(self, row: Json, text: str, images: int, calls: list[Json]) -> None:
        sink = self._sink
        role = row["role"]
        if self._is_copy(row, text.strip(), *(text_of(call.get("id")) for call in calls)):
            return
        if role == USER:
            added, typed, named = split_prompt(text)
            say_unwrapped(sink, added, typed)
            images = images or named
            if sink.detailed:
                self._notices(added)
        else:
            sink.think(text_of(row["reasoning"]).strip() or text_of(row["reasoning_content"]))
            sink.say(ASSISTANT, text)
        for _ in range(images):
            sink.attachment(role, IMAGE)
        for call in calls:
            function = fields_of(call.get("function")) or call
            call_id = text_of(call.get("id"))
            arguments = parsed_if_json(function.get("arguments"))
            self._late.call(call_id, text_of(function.get("name")), arguments)
            if sink.detailed and function.get("name") == "delegate_task":
                self._link_subagent(call_id, fields_of(arguments))

    def _link_subagent(self, call_id: str, arguments: Json) -> None:
        if self._database is None:
            return
        if self._subagents is None:
            self._subagents = subagents_by_task(self._database, self._sink.session.id)
        task = fields_of((items_of(arguments.get("tasks")) or [arguments])[0])
        if children := self._subagents.get(text_of(task.get("goal"))):
            self._sink.spawned(call_id, children.pop(0))

    def _result(self, row: Json, output: str) -> None:
        sink = self._sink
        call_id = text_of(row["tool_call_id"])
        outcome = _leading_object(output) if sink.detailed else {}
        sink.result(call_id, output, bool(outcome.get("error")), text_of(row["tool_name"]))
        sink.say(USER, typed_in_result(text_of(row["tool_name"]), output), note=IN_TOOL)
        code = outcome.get("exit_code")
        if outcome.get("output") == "Background process started":  # Its exit code of 0 is only that of starting it.
            self._late.started(call_id, text_of(outcome.get("session_id")))
        elif isinstance(code, int):
            sink.exited(call_id, code)
            if outcome.get("status") == "exited":
                process = text_of(fields_of(self._late.arguments_of(call_id)).get("session_id"))
                self._late.ended(process, text_of(outcome.get("output") or outcome.get("output_preview")), code)
        elif not outcome.get("error"):
            self._late.edited(call_id, text_of(outcome.get("diff")))

    def _notices(self, text: str) -> None:
        for notice in text.split("[IMPORTANT: Background process ")[1:]:
            heading = notice.partition("\n")[0]
            process, _, status = heading.partition(" ")
            code = number_after(heading, "(exit code ")
            if code is not None and status.startswith(("completed", "exited", "failed")):
                self._late.ended(process, notice.partition("\nOutput:\n")[2].rstrip().removesuffix("]"), code)


def _is_undone(row: Json) -> bool:
    return bool(row["active"] == 0 and not row["compacted"])


def _leading_object(output: str) -> dict[str, Any]:
    """A result is JSON on one line, which hints for the model may follow."""
    if not output.startswith("{"):
        return {}
    return fields_of(parsed_if_json(output)) or fields_of(parsed_if_json(output.partition("\n")[0]))
