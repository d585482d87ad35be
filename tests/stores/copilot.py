"""Builds Copilot CLI stores."""

import json
from pathlib import Path

from stores.writing import CWD, START, iso, write_lines, write_text


def event(kind, /, **data):
    return {"type": kind, "data": data}


def write_session(home, id, turns, cwd=CWD, title=None, start=START, older=False):
    folder = Path(home, ".copilot/session-state")
    records = [event("session.start", sessionId=id, context={"cwd": cwd, "branch": "main"})]
    for at, turn in enumerate(turns):
        record = turn if isinstance(turn, dict) else event(f"{turn[0]}.message", content=turn[1])
        records.append({"id": f"{id}-{at}", "timestamp": iso(start + at), **record})
    if older:
        return write_lines(folder / f"{id}.jsonl", records)
    write_text(folder / id / "workspace.yaml", f"id: {id}\nname: {json.dumps(title)}\n")
    return write_lines(folder / id / "events.jsonl", records)
