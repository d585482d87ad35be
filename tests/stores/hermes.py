"""Builds Hermes stores."""

import json
from pathlib import Path

from dejavu._sources import SOURCES
from stores.writing import CWD, START, database, insert

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, source DEFAULT 'cli', cwd, title, git_branch, parent_session_id, model_config, model,
        started_at, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens);
    CREATE TABLE IF NOT EXISTS messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, role, content, timestamp, tool_calls, tool_call_id, tool_name,
        reasoning, reasoning_content, active DEFAULT 1, compacted DEFAULT 0)
"""


def database_path(home):
    return Path(home, ".hermes/state.db")


def call(name, call_id, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "content": "", "tool_calls": [{"id": call_id, "function": function}]}


def result(call_id, **outcome):
    return {"role": "tool", "tool_call_id": call_id, "content": json.dumps(outcome)}


def write_session(home, id, turns, cwd=CWD, title=None, start=START, path=None, **columns):
    """A dict turn holds the columns of its row."""
    path = path or database_path(home)
    with database(path, _SCHEMA) as connection:
        insert(connection, "sessions", id=id, cwd=cwd, title=title, started_at=start, **columns)
        connection.execute("DELETE FROM messages WHERE session_id = ?", (id,))
        for at, turn in enumerate(turns):
            row = turn if isinstance(turn, dict) else {"role": turn[0], "content": turn[1]}
            insert(connection, "messages", **{"session_id": id, "timestamp": float(start + at), **row})
    return SOURCES["hermes"].locator(str(path), id)
