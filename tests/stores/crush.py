"""Builds Crush's databases, and its list of projects."""

import json
import sys
from pathlib import Path

from dejavu._sources import SOURCES
from stores.writing import CWD, START, database, insert, write_json

DATA = "AppData/Local/crush" if sys.platform == "win32" else ".local/share/crush"
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, parent_session_id, title, summary_message_id);
    CREATE TABLE IF NOT EXISTS messages (
        id TEXT PRIMARY KEY, session_id, role, parts, model, created_at, is_summary_message DEFAULT 0)
"""


def database_path(home):
    """Moved out of the project, which need not exist then."""
    return Path(home, DATA, "moved/crush.db")


def list_path(home):
    return Path(home, DATA, "projects.json")


def register(home, cwd, path):
    listed = json.loads(list_path(home).read_text("utf-8"))["projects"] if list_path(home).exists() else []
    others = [project for project in listed if project["path"] != str(cwd)]
    write_json(list_path(home), {"projects": [*others, {"path": str(cwd), "data_dir": str(path.parent)}]})


def part(kind, **data):
    return {"type": kind, "data": data}


def message(role, *parts, **columns):
    return {"role": role, "parts": [part("text", text=it) if isinstance(it, str) else it for it in parts], **columns}


def call(name, arguments, content, call_id=None, is_error=False, **metadata):
    """A call and its result."""
    result = {"name": name, "content": content, "metadata": json.dumps(metadata), "is_error": is_error}
    return [
        message("assistant", part("tool_call", id=call_id or name, name=name, input=json.dumps(arguments))),
        message("tool", part("tool_result", tool_call_id=call_id or name, **result)),
    ]


def write_session(home, id, turns, cwd=CWD, title="New Session", start=START, path=None, **columns):
    """A dict turn holds the columns of its row."""
    path = path or database_path(home)
    register(home, cwd, path)
    with database(path, _SCHEMA) as connection:
        insert(connection, "sessions", id=id, title=title, **columns)
        connection.execute("DELETE FROM messages WHERE session_id = ?", (id,))
        for at, turn in enumerate(turns):
            row = {"id": f"{id}-{at}", "session_id": id, "created_at": start + at}
            insert(connection, "messages", **row | (turn if isinstance(turn, dict) else message(*turn)))
    return SOURCES["crush"].locator(str(path), id)
