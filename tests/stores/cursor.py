"""Builds stores of Cursor's CLI and editor."""

import hashlib
import json
import os
import re
from pathlib import Path

from dejavu._sources.database import join_locator
from stores.writing import CWD, START, database, insert, write_lines


def message(role, *blocks):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"role": role, "message": {"content": content}}


def write_session(home, id, turns, cwd=CWD, title=None, start=START, parent=None, with_chat=True):
    root, slug = Path(home, ".cursor"), re.sub("[^A-Za-z0-9]+", "-", cwd).strip("-")
    if with_chat and not parent:
        path = root / "chats" / hashlib.md5(cwd.encode()).hexdigest() / id / "store.db"
        with database(path, "CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value)") as connection:
            facts = {"agentId": id, "name": title or "New Agent", "createdAt": start * 1000}
            insert(connection, "meta", key="0", value=json.dumps(facts).encode().hex())
    records = [turn if isinstance(turn, dict) else _plain(*turn) for turn in turns]
    folder = root / "projects" / slug / "agent-transcripts" / (f"{parent}/subagents" if parent else id)
    path = write_lines(folder / f"{id}.jsonl", records)
    os.utime(path, (start + len(turns),) * 2)
    return path


def _plain(role, text):
    return message(role, f"<user_query>\n{text}\n</user_query>" if role == "user" else text)


KEYED = """
    CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
    CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)
"""


def editor_database(home, folder="globalStorage"):
    return Path(home, ".config/Cursor/User", folder, "state.vscdb")


def put(path, table="cursorDiskKV", /, **values):
    with database(path, KEYED) as connection:
        for key, value in values.items():
            insert(connection, table, key=key, value=value)


def write_editor_chat(home, id, turns, cwd=CWD, title=None, start=START, **fields):
    """The keys of its bubbles sort against their true order."""
    path = editor_database(home)
    bubbles = [it if isinstance(it, dict) else {"type": 1 if it[0] == "user" else 2, "text": it[1]} for it in turns]
    keys = [f"b{900 - at}" for at in range(len(turns))]
    chat = {
        "name": title,
        "createdAt": start * 1000,
        "fullConversationHeadersOnly": [{"bubbleId": key} for key in keys],
        "workspaceIdentifier": cwd and {"uri": {"fsPath": cwd}},
        **fields,
    }
    stored = {f"bubbleId:{id}:{key}": bubble for key, bubble in sorted(zip(keys, bubbles, strict=True))}
    put(path, **stored, **{f"composerData:{id}": chat})
    return join_locator("cursor", str(path), id)
