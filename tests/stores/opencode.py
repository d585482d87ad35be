"""Builds OpenCode stores: version 1 (`write_session`), version 2 and JSON storage."""

from pathlib import Path

from dejavu._sources import SOURCES
from stores.writing import CWD, START, database, insert, write_json

_SESSION = (
    "id TEXT PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated, permission, project_id"
)
_SHARED = """
    CREATE TABLE IF NOT EXISTS event_sequence (aggregate_id TEXT PRIMARY KEY, seq);
    CREATE TABLE IF NOT EXISTS session_message (id TEXT PRIMARY KEY, session_id, type, seq, time_created, data);
    CREATE TABLE IF NOT EXISTS event (aggregate_id, data);
    CREATE TABLE IF NOT EXISTS credential (value);
"""
_V1 = f"""{_SHARED}
    CREATE TABLE IF NOT EXISTS session ({_SESSION});
    CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE INDEX IF NOT EXISTS parts_of_message ON part (message_id, id)
"""
_V2 = f"""{_SHARED}
    CREATE TABLE IF NOT EXISTS session_v2 ({_SESSION}, fork_session_id);
    CREATE TABLE IF NOT EXISTS session_part (message_id, session_id, ordinal, type, data)
"""


def data_folder(home):
    return Path(home, ".local/share/opencode")


def database_path(home):
    return data_folder(home) / "opencode.db"


def message_id(session_id, at):
    return f"msg_{session_id}_{at:04}"


def part_id(session_id, at, part):
    return f"prt_{session_id}_{at:04}_{part}"


def tool(name, call_id, arguments, output, status="completed", **metadata):
    """A part of version 1."""
    state = {"status": status, "input": arguments, "error" if status == "error" else "output": output}
    return {"type": "tool", "tool": name, "callID": call_id, "state": {**state, "metadata": metadata}}


def _v1_messages(turns, start):
    """A dict turn is a message with its `parts`."""
    for at, turn in enumerate(turns):
        if not isinstance(turn, dict):
            turn = {"role": turn[0], "parts": [{"type": "text", "text": turn[1]}]}
        message = {"time": {"created": (start + at) * 1000}, **turn}
        yield at, message, message.pop("parts", [])


def _write_header(connection, table, id, cwd, title, start, columns):
    times = {"time_created": start * 1000, "time_updated": start * 1000}
    insert(connection, table, id=id, directory=cwd, title=title, **times, **columns)
    bump = "INSERT INTO event_sequence VALUES (?, 1) ON CONFLICT DO UPDATE SET seq = seq + 1"
    connection.execute(bump, (id,))


def write_session(home, id, turns, cwd=CWD, title="", start=START, path=None, **columns):
    path = path or database_path(home)
    with database(path, _V1) as connection:
        _write_header(connection, "session", id, cwd, title, start, columns)
        for table in ("message", "part"):
            connection.execute(f"DELETE FROM {table} WHERE session_id = ?", (id,))
        for at, message, parts in _v1_messages(turns, start):
            key, time = message_id(id, at), message["time"]["created"]
            shared = {"session_id": id, "time_updated": time}
            insert(connection, "message", id=key, time_created=time, data=message, **shared)
            for number, part in enumerate(parts):
                insert(connection, "part", id=part_id(id, at, number), message_id=key, data=part, **shared)
    return SOURCES["opencode"].locator(str(path), id)


def write_v2_session(home, id, turns, cwd=CWD, title="", start=START, path=None, **columns):
    """A dict turn is a message's data with its `type`, and perhaps `parts` for the table `session_part`."""
    path = path or database_path(home)
    with database(path, _V2) as connection:
        _write_header(connection, "session_v2", id, cwd, title, start, columns)
        for table in ("session_message", "session_part"):
            connection.execute(f"DELETE FROM {table} WHERE session_id = ?", (id,))
        for at, turn in enumerate(turns):
            data = dict(turn) if isinstance(turn, dict) else _v2_message(*turn)
            key, kind = message_id(id, at), data.pop("type")
            for ordinal, part in enumerate(data.pop("parts", [])):
                row = {"message_id": key, "ordinal": ordinal, "type": part["type"], "data": part}
                insert(connection, "session_part", session_id=id, **row)
            row = {"id": key, "type": kind, "seq": at * 3, "time_created": (start + at) * 1000, "data": data}
            insert(connection, "session_message", session_id=id, **row)
    return SOURCES["opencode"].locator(str(path), id)


def _v2_message(role, text):
    return {"type": role, **({"text": text} if role == "user" else {"content": [{"type": "text", "text": text}]})}


def write_stored_session(home, id, turns, cwd=CWD, title="", start=START, parent_id=None, **fields):
    storage = data_folder(home) / "storage"
    header = {"id": id, "directory": cwd, "title": title, "parentID": parent_id, **fields}
    write_json(storage / "session/global" / f"{id}.json", header)
    for at, message, parts in _v1_messages(turns, start):
        write_json(storage / "message" / id / f"{message_id(id, at)}.json", message)
        for number, part in enumerate(parts):
            write_json(storage / "part" / message_id(id, at) / f"{part_id(id, at, number)}.json", part)
    return SOURCES["opencode"].locator(str(storage), id)


def write_project(home, id, worktree):
    write_json(data_folder(home) / "storage/project" / f"{id}.json", {"worktree": worktree})
    if database_path(home).exists():
        with database(database_path(home), "CREATE TABLE IF NOT EXISTS project (id, worktree)") as connection:
            insert(connection, "project", id=id, worktree=worktree)
