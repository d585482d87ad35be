"""Fetching one session from an OpenCode database. Credentials and the `event` log share the file, and stay unread."""

from __future__ import annotations

import sqlite3

from dejavu._base.errors import UnreadableError
from dejavu._base.sqlite import columns, selection
from dejavu._sources.agents.opencode.changes import session_tables
from dejavu._sources.agents.opencode.reader import OpenCodeReader
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import has_msgspec, parsed_if_json
from dejavu._sources.sink import Sink

#: As bytes, since decoding to text first would be wasted work.
_DATA = "CAST(data AS BLOB)"
_FACTS = ("title", "directory", "parent_id", "revert", "fork_session_id", "permission", "project_id", "metadata")
_TYPICAL_MESSAGE_BYTES = 8000
#: The key in a session's metadata under which our forks name their origin. An import cannot set OpenCode's column.
FORK_OF = "dejavuForkOf"


def read_tables(database: sqlite3.Connection, sink: Sink) -> None:
    session = sink.session
    for table, present in session_tables(database).items():
        wanted = selection(present, *_FACTS)
        if row := database.execute(f"SELECT {wanted} FROM {table} WHERE id = ?", (session.id,)).fetchone():
            break
    else:
        raise UnreadableError("no such session")
    title, folder, parent, revert, origin, permission, project, metadata = row
    session.origin = text_of(origin or fields_of(parsed_if_json(metadata)).get(FORK_OF))
    reader = OpenCodeReader(
        sink,
        title=title,
        folder=folder,
        parent=parent,
        revert=parsed_if_json(revert),
        permission=parsed_if_json(permission),
    )
    if columns(database, "project") >= {"id", "worktree"}:
        for (repository,) in database.execute("SELECT worktree FROM project WHERE id = ?", (project,)):
            reader.belongs_to(repository)
    # Version 1 can hold bookkeeping in `session_message`, and an upgrade leaves the old rows behind.
    turns = _count(database, "session_message", session.id, "AND type IN ('user', 'assistant')")
    old_turns = 0 if turns else _count(database, "message", session.id)
    has_msgspec((turns or old_turns) * _TYPICAL_MESSAGE_BYTES)
    if old_turns:
        _read_v1(database, reader)
    elif columns(database, "session_message"):
        _read_v2(database, reader)
    reader.finish()


def _count(database: sqlite3.Connection, table: str, session_id: str, condition: str = "") -> int:
    if not columns(database, table):
        return 0
    query = f"SELECT count(*) FROM {table} WHERE session_id = ? {condition}"
    return int(database.execute(query, (session_id,)).fetchone()[0])


def _read_v1(database: sqlite3.Connection, reader: OpenCodeReader) -> None:
    created = selection(columns(database, "message"), "time_created")
    messages = f"SELECT id, {_DATA}, {created} FROM message WHERE session_id = ? ORDER BY 3, 1"
    parts = f"SELECT id, {_DATA} FROM part WHERE message_id = ?"
    for message_id, data, time in database.execute(messages, (reader.session.id,)):
        # Where no index has this order, SQLite would copy every part to sort them.
        in_order = sorted(database.execute(parts, (message_id,)), key=lambda part: text_of(part[0]))
        reader.v1_message((message_id, data), time, in_order)


def _read_v2(database: sqlite3.Connection, reader: OpenCodeReader) -> None:
    present = columns(database, "session_message")
    order = "seq" if "seq" in present else "4, 1"
    wanted = f"id, {_DATA}, type, {selection(present, 'time_created')}"
    messages = f"SELECT {wanted} FROM session_message WHERE session_id = ? ORDER BY {order}"
    has_parts = columns(database, "session_part") >= {"message_id", "ordinal", "type", "data"}
    parts = f"SELECT type, {_DATA} FROM session_part WHERE message_id = ? ORDER BY ordinal"
    for message_id, data, kind, time in database.execute(messages, (reader.session.id,)):
        rows = database.execute(parts, (message_id,)).fetchall() if has_parts else []
        reader.v2_message((message_id, data), kind, time, rows)
