"""Builds Goose's database."""

import sys
from pathlib import Path

from dejavu._sources import SOURCES
from stores.writing import CWD, START, database, insert, iso

#: Its folders below the home. Windows has none for state.
DATA, STATE, CONFIG = (
    [f"AppData/Roaming/Block/goose/{name}" for name in ("data", "data", "config")]
    if sys.platform == "win32"
    else [".local/share/goose", ".local/state/goose", ".config/goose"]
)
_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, name DEFAULT '', description DEFAULT '', session_type DEFAULT 'user', working_dir,
        created_at, updated_at, model_config_json, parent_session_id,
        {", ".join(f"accumulated_{name}" for name in _TOKENS)});
    CREATE TABLE IF NOT EXISTS messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, message_id, session_id, role, content_json, created_timestamp,
        metadata_json);
    CREATE TABLE IF NOT EXISTS usage_ledger (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, created_timestamp, model, cost_source, {", ".join(_TOKENS)})
"""


def database_path(home):
    return Path(home, DATA, "sessions/sessions.db")


def message(role, *blocks, **metadata):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"role": role, "content_json": content, "metadata_json": {"userVisible": True, **metadata}}


def call(name, arguments, output, call_id=None, **outcome):
    """A call and its result. An `output` that is no text is the result's whole value."""
    asked = {"status": "success", "value": {"name": name, "arguments": arguments}}
    value = {"content": [{"type": "text", "text": output}], **outcome} if isinstance(output, str) else output
    answer = {"status": "success", "value": value}
    return [
        message("assistant", {"type": "toolRequest", "id": call_id or name, "toolCall": asked}),
        message("user", {"type": "toolResponse", "id": call_id or name, "toolResult": answer}),
    ]


def write_session(home, id, turns, cwd=CWD, title="CLI Session", start=START, path=None, ledger=(), **columns):
    """A dict turn holds the columns of its row, as each entry of the `ledger` does."""
    path = path or database_path(home)
    with database(path, _SCHEMA) as connection:
        facts = {"working_dir": cwd, "name": title, "created_at": iso(start), **columns}
        insert(connection, "sessions", id=id, **facts)
        for table in ("messages", "usage_ledger"):
            connection.execute(f"DELETE FROM {table} WHERE session_id = ?", (id,))
        for at, turn in enumerate(turns):
            row = {"session_id": id, "message_id": f"msg_{id}{at}", "created_timestamp": start + at}
            insert(connection, "messages", **row | (turn if isinstance(turn, dict) else message(*turn)))
        for entry in ledger:
            insert(connection, "usage_ledger", **{"session_id": id, "created_timestamp": start + len(turns), **entry})
    return SOURCES["goose"].locator(str(path), id)
