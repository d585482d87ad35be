"""Builds Droid stores."""

from pathlib import Path

from stores.writing import CWD, START, iso, write_json, write_lines


def message(role, *blocks, **fields):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def write_session(home, id, turns, cwd=CWD, title="New Session", start=START, tokens=None, **header):
    """Without a `cwd`, the older layout."""
    folder = Path(home, ".factory/sessions", cwd.replace("/", "-") if cwd else "")
    records = [{"type": "session_start", "id": id, "title": title, **({"cwd": cwd} if cwd else {}), **header}]
    for at, turn in enumerate(turns):
        record = turn if isinstance(turn, dict) else message(*turn)
        records.append({"id": f"m{at}", "timestamp": iso(start + at), **record})
    if tokens:
        write_json(folder / f"{id}.settings.json", {"model": "small", "tokenUsage": tokens})
    return write_lines(folder / f"{id}.jsonl", records)
