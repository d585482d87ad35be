"""Builds stores of Cursor's CLI."""

import hashlib
import json
import os
import re
from pathlib import Path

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
