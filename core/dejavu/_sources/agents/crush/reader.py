"""Crush's `messages` table. It has no tokens: a session keeps only those of its last request."""

from __future__ import annotations

import binascii
import os
import sqlite3

from dejavu._base.model import ASSISTANT, USER, Json, Session
from dejavu._base.paths import is_within
from dejavu._base.sqlite import require_columns, selection
from dejavu._base.times import from_stored
from dejavu._sources.agents.crush.outcomes import answers_in, tell_outcome
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import IMAGE, fields_of, is_injected, items_of, joined_texts, say_summary, text_of
from dejavu._sources.database import session_row
from dejavu._sources.decoding import listed_objects, parsed_if_json
from dejavu._sources.late_records import LateRecords
from dejavu._sources.questions import say_answers
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import note_unknown_records

_COLUMNS = ("id", "role", "parts", "created_at", "model", "is_summary_message")
_UNNAMED = ("New Session", "Untitled Session", "New Agent Session")
_OWN_PROMPTS = (
    "The previous session was interrupted because it got too long", "Analyze this codebase and create/update **",
    "<loaded_skill>",
)  # fmt: skip


def read_session(database: sqlite3.Connection, sink: Sink) -> None:
    session = sink.session
    row = session_row(database, session.id, "title", "parent_session_id", "summary_message_id")
    title, session.parent, last_summary = map(text_of, row)
    session.title = "" if title in _UNNAMED else title
    session.subagent = bool(session.parent)
    present = require_columns(database, "messages", "id", "session_id", "role", "parts")
    _place(database, session)
    reader = _Reader(sink, database)
    query = f"SELECT {selection(present, *_COLUMNS)} FROM messages WHERE session_id = ? ORDER BY rowid"
    for position, (key, role, parts, time, model, is_summary) in enumerate(database.execute(query, (session.id,)), 1):
        session.size += len(text_of(parts))
        sink.record(position, from_stored(time))
        sink.note_model(model)
        try:
            for at, part in enumerate(listed_objects(parts, session)):
                if part.get("type") == "text" and (is_summary or key == last_summary):
                    say_summary(sink, text_of(fields_of(part.get("data")).get("text")))
                else:
                    reader.feed(key, USER if role == USER else ASSISTANT, part, at)
        except MALFORMED as error:
            sink.skip_record(error)
    if reader.recognised is False:
        note_unknown_records(session)


def _place(database: sqlite3.Connection, session: Session) -> None:
    """A session records no folder, and several may share a database. Only a command tells where one ran."""
    projects = session.store.profile.splitlines() or [os.path.dirname(os.path.dirname(session.store.path))]
    query = "SELECT parts FROM messages WHERE session_id = ? AND instr(parts, ?) ORDER BY rowid LIMIT 1"
    row = database.execute(query, (session.parent or session.id, '\\"working_dir')).fetchone()
    # That is the first command's result, unless a call asked for another folder before.
    result = fields_of(fields_of(next(iter(items_of(parsed_if_json(row and row[0]))), None)).get("data"))
    folder = text_of(fields_of(parsed_if_json(result.get("metadata"))).get("working_directory"))
    if folder and any(is_within(folder, project) for project in projects):
        session.cwd = folder
    elif len(projects) == 1:
        session.cwd = projects[0]
    else:  # It is excluded if any of them is.
        session.roots = tuple(projects)


class _Reader:
    def __init__(self, sink: Sink, database: sqlite3.Connection) -> None:
        self._sink = sink
        self._database = database
        self._late = LateRecords(sink)
        self._questions: dict[str, object] = {}
        #: Whether a message had a part of a kind that every conversation has; None if none had any part.
        self.recognised: bool | None = None

    def feed(self, message_id: object, role: str, part: Json, at: int) -> None:
        sink = self._sink
        kind = part.get("type")
        data = fields_of(part.get("data"))
        self.recognised = self.recognised or kind in ("text", "tool_call", "binary", "shell_command")
        if kind == "text":
            text = text_of(data.get("text"))
            sink.say(role, text, at, injected=role == USER and (is_injected(text) or text.startswith(_OWN_PROMPTS)))
        elif kind == "reasoning":
            sink.think(text_of(data.get("thinking")), at)
        elif kind == "tool_call":
            self._call(message_id, data, at)
        elif kind == "tool_result":
            self._result(data, at)
        elif kind == "binary" and (attached := _attached_text(data)):
            sink.say(role, attached, at, injected=True)
        elif kind in ("binary", "image_url"):
            sink.attachment(role, IMAGE, at)
        elif kind == "shell_command":  # The user ran it, with `!`.
            sink.say(role, joined_texts([f"! {text_of(data.get('command'))}", data.get("output")]), at, injected=True)
        elif kind == "finish" and data.get("reason") == "canceled":
            sink.stopped(sink.position)
        elif kind == "finish" and data.get("reason") == "error":
            sink.say(role, joined_texts([data.get("message"), data.get("details")]), at, injected=True)

    def _call(self, message_id: object, call: Json, at: int) -> None:
        call_id = text_of(call.get("id"))
        name = text_of(call.get("name"))
        arguments = parsed_if_json(call.get("input"))
        self._late.call(call_id, name, arguments, at)
        if name == "question":
            self._questions[call_id] = arguments
        elif name in ("agent", "agentic_fetch") and self._sink.detailed:
            names = (f"{message_id}$${call_id}", call_id)  # The second in older releases.
            for (child,) in self._database.execute("SELECT id FROM sessions WHERE id IN (?, ?)", names):
                self._sink.spawned(call_id, child)

    def _result(self, result: Json, at: int) -> None:
        sink = self._sink
        call_id = text_of(result.get("tool_call_id"))
        output = text_of(result.get("content"))
        is_error = result.get("is_error") is True
        sink.result(call_id, output, is_error, text_of(result.get("name")), at)
        if call_id in self._questions and not is_error:
            say_answers(sink, answers_in(output, self._questions.pop(call_id)), at)
        if sink.detailed and not is_error:
            tell_outcome(sink, self._late, call_id, result)


def _attached_text(attachment: Json) -> str:
    """Of a file that came with a prompt; "" if it is no text."""
    if not text_of(attachment.get("MIMEType")).startswith("text/"):
        return ""
    try:
        return binascii.a2b_base64(text_of(attachment.get("Data"))).decode("utf-8", "replace")
    except ValueError:
        return ""
