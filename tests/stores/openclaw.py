"""Builds OpenClaw stores: the database, its cold storage, and the older JSONL files."""

import json
import uuid
from pathlib import Path

import zstandard

from dejavu._sources import SOURCES
from stores.writing import CWD, START, database, insert, iso, write_json, write_lines

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS transcript_events (
        session_id TEXT, seq INTEGER, event_json, event_zstd, PRIMARY KEY (session_id, seq));
    CREATE TABLE IF NOT EXISTS session_windows (
        session_id TEXT PRIMARY KEY, session_key, previous_session_id, display_name, spawned_by, created_at);
    CREATE TABLE IF NOT EXISTS session_nodes (session_key TEXT PRIMARY KEY, current_session_id, label);
    CREATE TABLE IF NOT EXISTS transcript_rewrite_watermarks (session_id TEXT PRIMARY KEY, generation);
    CREATE TABLE IF NOT EXISTS session_transcript_cold_archives (session_id, archive_name, storage, archive_blob);
    CREATE TABLE IF NOT EXISTS auth_profile_store (value)
"""
_COMPRESS_FROM_BYTES = 1024


def database_path(home, agent="main", state=".openclaw"):
    return Path(home, state, "agents", agent, "agent/openclaw-agent.sqlite")


def message(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def _events(id, turns, cwd, start):
    """Turn N has the id `eN`, and follows the one before it unless it names a parent."""
    yield {"type": "session", "version": 4, "id": id, "cwd": cwd}
    for at, turn in enumerate(turns):
        link = {"id": f"e{at}", "parentId": f"e{at - 1}" if at else None, "timestamp": iso(start + at)}
        yield link | (turn if isinstance(turn, dict) else message(*turn))


def write_session(home, id, turns, cwd=CWD, title=None, start=START, key=None, path=None, **window):
    path, key = path or database_path(home), key or f"agent:main:{id}"
    with database(path, _SCHEMA) as connection:
        window = {"session_key": key, "display_name": title, "created_at": start * 1000, **window}
        insert(connection, "session_windows", session_id=id, **window)
        insert(connection, "session_nodes", session_key=key, current_session_id=id)
        insert(connection, "transcript_rewrite_watermarks", session_id=id, generation=uuid.uuid4().hex)
        connection.execute("DELETE FROM transcript_events WHERE session_id = ?", (id,))
        for seq, text in enumerate(map(json.dumps, _events(id, turns, cwd, start))):
            is_small = len(text) < _COMPRESS_FROM_BYTES
            stored = {"event_json": text} if is_small else {"event_zstd": zstandard.compress(text.encode())}
            insert(connection, "transcript_events", session_id=id, seq=seq, **stored)
    return SOURCES["openclaw"].locator(str(path), id)


def move_to_cold_storage(home, id, storage="file"):
    """Returns where the archive lies if `storage` is `file`."""
    path = database_path(home)
    file = path.parents[1] / "sessions/cold" / f"{'0' * 64}.jsonl.zst"
    with database(path) as connection:
        rows = connection.execute("SELECT seq, event_json FROM transcript_events WHERE session_id = ?", (id,))
        records = [{"kind": "header", "version": 1, "sessionId": id}]
        records += [{"kind": "event", "row": {"seq": seq, "event_json": text}} for seq, text in rows]
        records.append({"kind": "active", "row": {"active_position": 0, "event_seq": 1}})
        packed = zstandard.compress("".join(json.dumps(record) + "\n" for record in records).encode())
        row = {"archive_name": file.name, "storage": storage, "archive_blob": None if storage == "file" else packed}
        insert(connection, "session_transcript_cold_archives", session_id=id, **row)
        connection.execute("DELETE FROM transcript_events WHERE session_id = ?", (id,))
    if storage == "file":
        file.parent.mkdir(parents=True)
        file.write_bytes(packed)
    return file


def write_older_session(home, id, turns, cwd=CWD, title=None, start=START, key=None, **entry):
    folder = Path(home, ".openclaw/agents/main/sessions")
    listing = folder / "sessions.json"
    entries = json.loads(listing.read_text("utf-8")) if listing.exists() else {}
    write_json(listing, {**entries, key or f"agent:main:{id}": {"sessionId": id, "label": title, **entry}})
    return write_lines(folder / f"{id}.jsonl", _events(id, turns, cwd, start))
