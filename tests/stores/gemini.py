"""Builds Gemini CLI stores."""

from pathlib import Path

from stores.writing import CWD, START, iso, write_json, write_lines, write_text


def message(role, text, **fields):
    if role == "user":
        return {"type": "user", "content": [{"text": text}], **fields}
    return {"type": "gemini", "content": text, **fields}


def response(call_id, name, **outcome):
    return {"functionResponse": {"id": call_id, "name": name, "response": outcome}}


def write_session(home, id, turns, cwd=CWD, title=None, start=START, parent=None, older=False):
    """Turn N has the id `mN`, unless it names one or is an operation such as `$set`."""
    project = Path(home, ".gemini/tmp", Path(cwd).name)
    write_text(project / ".project_root", cwd)
    records = []
    for at, turn in enumerate(turns):
        record = turn if isinstance(turn, dict) else message(*turn)
        records.append({"id": f"m{at}", "timestamp": iso(start + at), **record} if "type" in record else record)
    header = {"sessionId": id, "startTime": iso(start), "kind": "subagent" if parent else "main"}
    name = f"{parent}/{id}" if parent else f"session-{iso(start)[:16].replace(':', '-')}-{id}"
    if older:
        return write_json(project / "chats" / f"{name}.json", {**header, "summary": title, "messages": records})
    titles = [{"$set": {"summary": title}}] if title else []
    return write_lines(project / "chats" / f"{name}.jsonl", [header, *titles, *records])
