"""Builds Qwen Code's transcripts."""

import re
from pathlib import Path

from stores.writing import CWD, START, iso, write_lines


def record(kind, *parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"type": kind, "message": {"parts": parts}, **fields}


def write_session(home, id, turns, cwd=CWD, title=None, start=START):
    records = [turn if isinstance(turn, dict) else record(*turn) for turn in turns]
    if title:
        records.insert(0, {"type": "system", "subtype": "custom_title", "systemPayload": {"customTitle": title}})
    rows = [
        {"uuid": f"r{at}", "parentUuid": f"r{at - 1}" if at else None, "cwd": cwd, "timestamp": iso(start + at), **row}
        for at, row in enumerate(records)
    ]
    return write_lines(Path(home, ".qwen/projects", re.sub(r"\W", "-", cwd), "chats", f"{id}.jsonl"), rows)
