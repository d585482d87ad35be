"""What Hermes's `sessions` table says: title, folder, lineage and tokens."""

from __future__ import annotations

import sqlite3

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session
from dejavu._base.sqlite import columns, selection
from dejavu._sources.content import count_of, fields_of, text_of
from dejavu._sources.database import session_row
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.sink import Sink

_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")


def describe(database: sqlite3.Connection, session: Session) -> None:
    row = session_row(database, session.id, "cwd", "parent_session_id", "title", "git_branch", "source", "model_config")
    session.cwd, parent, session.title, session.branch, kind, settings = map(text_of, row)
    caller = text_of(fields_of(parsed_if_json(settings)).get("_delegate_from"))
    if caller or kind == "subagent":
        session.subagent = True
        session.parent = caller or parent
    else:  # A branch, or what follows a compaction.
        session.origin = parent
    visited = {session.id}
    while not session.cwd and parent and parent not in visited:
        visited.add(parent)
        try:
            session.cwd, parent = map(text_of, session_row(database, parent, "cwd", "parent_session_id"))
        except UnreadableError:  # The parent was deleted.
            break


def report_usage(database: sqlite3.Connection, sink: Sink) -> None:
    """Hermes keeps only totals: for each model in newer versions, else for the session."""
    for table, key in (("session_model_usage", "session_id"), ("sessions", "id")):
        present = columns(database, table)
        query = f"SELECT {selection(present, 'model', *_TOKENS)} FROM {table} WHERE {key} = ?"
        rows = database.execute(query, (sink.session.id,)).fetchall() if key in present else []
        for at, (model, *counts) in enumerate(rows):
            if any(counts):
                sink.usage(f"{sink.session.id}:{at}", text_of(model), *map(count_of, counts), is_sum=True)
        if rows:
            return


def subagents_by_task(database: sqlite3.Connection, session_id: str) -> dict[str, list[str]]:
    """The ids of a session's children, oldest first, by their first prompt. Nothing else ties one to a call."""
    children: dict[str, list[str]] = {}
    if "parent_session_id" in columns(database, "sessions"):
        prompt = "SELECT content FROM messages WHERE session_id = sessions.id AND role = 'user' ORDER BY id LIMIT 1"
        query = f"SELECT id, ({prompt}) FROM sessions WHERE parent_session_id = ? ORDER BY rowid"
        for child, task in database.execute(query, (session_id,)):
            children.setdefault(text_of(task), []).append(child)
    return children
