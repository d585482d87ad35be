"""Goose's `messages` table. A compaction keeps the earlier rows, and what Goose adds is hidden from the user."""

from __future__ import annotations

import sqlite3

from dejavu._base.ids import is_uuid
from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.sqlite import require_columns, selection
from dejavu._base.times import from_stored
from dejavu._sources.agents.goose.sessions import describe, lasting_id, report_usage
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import (
    IMAGE,
    argument_text,
    count_of,
    fields_of,
    is_injected,
    items_of,
    output_text,
    say_summary,
    text_of,
)
from dejavu._sources.decoding import listed_objects, parsed_if_json
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import note_unknown_records

_COLUMNS = ("role", "content_json", "created_timestamp", "metadata_json", "message_id")
#: Goose answers these itself.
_COMMANDS = ("/compact", "/summarize", "/clear", "/status", "/doctor", "/prompts", "/skills", "/goal", "/grind")
_AFTER_SUMMARY = '"Your context was compacted'
_OWN_WORDS = ("Use the load_skill tool to load the following skills:", "Ran into this error:")
#: Other tools mean dates or lines by these, so an edit's get the names that other agents use.
_EDIT_KEYS = {"before": "old_string", "after": "new_string"}


def read_session(database: sqlite3.Connection, sink: Sink) -> None:
    session = sink.session
    own_id = session.id
    made = describe(database, session)
    present = require_columns(database, "messages", "id", "session_id", "role", "content_json")
    query = f"SELECT {selection(present, *_COLUMNS)} FROM messages WHERE session_id = ? ORDER BY id"
    rows = database.execute(query, (own_id,)).fetchall()
    reader = _Reader(database, sink)
    has_imports = False
    for position, (role, content, time, metadata, message_id) in enumerate(rows, 1):
        session.size += len(text_of(content))
        sink.record(position, from_stored(time))
        # What `session import` took from another agent is older than the session, yet got its id there.
        is_imported = count_of(time) < made and is_uuid(text_of(message_id).removeprefix(f"msg_{own_id}_"))
        has_imports = has_imports or (is_imported and role == ASSISTANT)
        is_summary = position < len(rows) and _AFTER_SUMMARY in text_of(rows[position][1])[:80]
        blocks = listed_objects(content, session)
        try:
            reader.feed(role, blocks, fields_of(parsed_if_json(metadata)), is_summary, is_imported)
        except MALFORMED as error:
            sink.skip_record(error)
    if reader.recognised is False:
        note_unknown_records(session)
    if sink.detailed and sink.wants_usage:
        report_usage(database, sink, own_id, [count_of(row[2]) for row in rows], with_sums=not has_imports)


class _Reader:
    def __init__(self, database: sqlite3.Connection, sink: Sink) -> None:
        self._database = database
        self._sink = sink
        self._follows_command = False
        #: Whether a message had a part of a kind that every conversation has; None if none had any part.
        self.recognised: bool | None = None

    def feed(self, role: object, blocks: list[Json], metadata: Json, is_summary: bool, is_imported: bool) -> None:
        sink = self._sink
        role = USER if role == USER else ASSISTANT
        inference = fields_of(metadata.get("inference"))
        sink.note_model(inference.get("resolvedModel") or inference.get("requestedModel"))
        follows_command, self._follows_command = self._follows_command, False
        for at, block in enumerate(blocks):
            kind = block.get("type")
            text = text_of(block.get("text"))
            self.recognised = self.recognised or kind in ("text", "image", "toolRequest", "systemNotification")
            if kind == "text" and metadata.get("turnContext"):
                sink.aside(USER, text)
            elif kind == "text" and metadata.get("userVisible") is False and is_summary:
                say_summary(sink, text)
            elif kind == "text":
                is_answer = follows_command and role == ASSISTANT and not inference
                is_added = is_answer or metadata.get("userVisible") is False or text.startswith(_OWN_WORDS)
                self._say(role, text, at, is_added)
            elif kind in ("thinking", "reasoning"):
                sink.think(text or text_of(block.get("thinking")), at)
            elif kind == "image":
                sink.attachment(role, IMAGE, at)
            elif kind in ("toolRequest", "frontendToolRequest"):
                self._call(block, at, is_imported)
            elif kind == "toolResponse":
                self._result(block, at)
            elif kind == "actionRequired":  # An extension's question, and the answer.
                data = fields_of(block.get("data"))
                sink.say(role, text_of(data.get("message")) or argument_text(data.get("user_data")), at)
            else:
                sink.say(role, text_of(block.get("msg") or block.get("message")), at, injected=True)

    def _say(self, role: str, text: str, at: int, is_added: bool) -> None:
        if role == USER:
            if self._sink.session.subagent and text.startswith("Subagent ID: "):
                text = text.partition("\n\n")[2]
            command, _, words = text.strip().partition(" ")
            self._follows_command = command in _COMMANDS
            is_added = is_added or is_injected(text) or (self._follows_command and words in ("", "off"))
        self._sink.say(role, text, at, injected=is_added)

    def _call(self, block: Json, at: int, is_imported: bool) -> None:
        call_id = text_of(block.get("id"))
        call = fields_of(fields_of(block.get("toolCall")).get("value"))
        name = text_of(call.get("name"))
        arguments = call.get("arguments")
        if name in ("edit", "developer__edit"):
            arguments = {_EDIT_KEYS.get(key, key): value for key, value in fields_of(arguments).items()}
        self._sink.call(call_id, name, arguments, at)
        if is_imported:
            self._sink.disown(call_id)

    def _result(self, block: Json, at: int) -> None:
        sink = self._sink
        call_id = text_of(block.get("id"))
        outcome = fields_of(block.get("toolResult"))
        value = fields_of(outcome.get("value"))
        parts = list(map(fields_of, items_of(value.get("content", outcome.get("value")))))  # Once a bare list.
        # Some tools give their output twice: for the model, and for the screen.
        parts = [part for part in parts if fields_of(part.get("annotations")).get("audience") != [USER]] or parts
        output = output_text([text_of(fields_of(part.get("resource")).get("text")) or part for part in parts])
        is_error = outcome.get("status") == "error" or value.get("isError") is True
        sink.result(call_id, output or output_text(outcome.get("error")), is_error, block=at)
        if isinstance(code := fields_of(value.get("structuredContent")).get("exit_code"), int):
            sink.exited(call_id, code)
        if sink.detailed and (child := text_of(fields_of(value.get("_meta")).get("subagent_session_id"))):
            sink.spawned(call_id, lasting_id(self._database, child))
