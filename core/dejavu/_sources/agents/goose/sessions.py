"""What Goose keeps apart from the messages: a session's name, folder, lineage and tokens."""

from __future__ import annotations

import sqlite3
from bisect import bisect_right

from dejavu._base.model import Session
from dejavu._base.sqlite import columns, selection
from dejavu._base.times import from_stored
from dejavu._sources.content import count_of, fields_of, text_of
from dejavu._sources.database import session_row
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.sink import Sink

_UNNAMED = ("CLI Session", "New Chat", "Delegated task")
_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
#: An id such as `20260131_2`. Older ones end in six digits of the time.
_IS_COUNTED = "id GLOB '20[0-9]*_[1-9]*' AND length(id) < 15"


def describe(database: sqlite3.Connection, session: Session) -> int:
    """Returns when a session with a counted id was made, in epoch seconds; else 0."""
    row = session_row(database, session.id, "working_dir", "name", "description", "session_type", "parent_session_id")
    session.cwd, name, description, kind, parent = map(text_of, row)
    query = f"SELECT CAST(strftime('%s', created_at) AS INTEGER) FROM sessions WHERE id = ? AND {_IS_COUNTED}"
    made = database.execute(query, (session.id,)).fetchone()
    session.title = "" if name in _UNNAMED else name or description
    session.origin = _origin(database, session.id)
    session.id = lasting_id(database, session.id)
    session.subagent = kind == "sub_agent"
    session.parent = lasting_id(database, parent) if session.subagent else ""
    session.automated = kind in ("scheduled", "hidden")
    return count_of(made and made[0])


def _origin(database: sqlite3.Connection, own_id: str) -> str:
    """A fork names none, but its copies keep their ids. It is the first session to have the last of those."""
    if "message_id" not in columns(database, "messages"):
        return ""
    query = """SELECT other.session_id FROM messages AS own
        CROSS JOIN messages AS other USING (message_id, created_timestamp)
        CROSS JOIN sessions ON sessions.id = other.session_id
        WHERE own.session_id = :id AND own.role = 'user'
            AND sessions.rowid < (SELECT rowid FROM sessions WHERE id = :id)
        ORDER BY own.id DESC, sessions.rowid LIMIT 1"""
    row = database.execute(query, {"id": own_id}).fetchone()
    return lasting_id(database, row[0]) if row else ""


def lasting_id(database: sqlite3.Connection, own_id: str) -> str:
    """Every machine counts a day's sessions from 1, so the time at which one was made is added to its id."""
    query = f"SELECT id || '-' || strftime('%H%M%S', created_at) FROM sessions WHERE id = ? AND {_IS_COUNTED}"
    row = database.execute(query, (own_id,)).fetchone()
    return (row and row[0]) or own_id


def report_usage(database: sqlite3.Connection, sink: Sink, own_id: str, times: list[int], with_sums: bool) -> None:
    """From the ledger, which a fork does not copy and `/clear` does not empty. `times` are those of the messages."""
    settings, *totals = session_row(database, own_id, "model_config_json", *(f"accumulated_{it}" for it in _TOKENS))
    usual_model = fields_of(parsed_if_json(settings)).get("model_name")
    rows = []
    if "session_id" in (present := columns(database, "usage_ledger")):
        wanted = selection(present, "created_timestamp", "model", "cost_source", *_TOKENS)
        query = f"SELECT {wanted} FROM usage_ledger WHERE session_id = ? ORDER BY rowid"
        rows = [row for row in database.execute(query, (own_id,)) if row[2] != "carried_forward"]
    # What was used before there was a ledger.
    rest = [max(count_of(total) - sum(count_of(row[at]) for row in rows), 0) for at, total in enumerate(totals, 3)]
    if with_sums and any(rest):
        until = count_of(rows[0][0]) if rows else float("inf")
        rows.append((max((time for time in times if time < until), default=0), None, "sum", *rest))
    for number, (time, model, origin, *counts) in enumerate(rows):
        read, output, cached, written = map(count_of, counts)
        sink.record(bisect_right(times, count_of(time)) or 1, from_stored(time))
        sink.usage(
            f"{sink.session.id}:{number}", text_of(model or usual_model), max(read - cached - written, 0), output,
            cached, written, is_sum=origin == "sum",
        )  # fmt: skip
