"""Builds Mistral Vibe's snapshots, and the logs of its older releases."""

import json
from pathlib import Path

from stores.writing import CWD, START, iso, write_json, write_lines

STORE = ".vibe/logs/session"
JOURNAL = "journal/0000000000000002.jsonl"


def message(role, *texts, **fields):
    return {"type": "message", "role": role, "content": [{"type": "text", "text": it} for it in texts], **fields}


def effect(tool, arguments, made=None, notes=None, status="completed", detail=(), **state):
    output = {"structured_content": made, "_meta": notes}
    return {
        "type": "effect",
        "detail": {"toolName": tool, "input": arguments, "kind": "tool", **dict(detail)},
        "state": {"status": status, "output": output, "outputText": "", **state},
    }


def command(line, printed, code=0):
    return effect("file_system.bash", {"command": line}, {"stdout": printed, "stderr": "", "returncode": code})


def write_session(home, id, turns, cwd=CWD, title=None, start=START, tokens=None, changes=(), **runtime):
    """`changes` are those of the journal, which follow the snapshot."""
    folder = Path(home, STORE, "unified", id)
    entries = [
        {"id": f"entry-{id}-{at}", "createdAt": (start + at) * 1000, **(it if isinstance(it, dict) else message(*it))}
        for at, it in enumerate(turns)
    ]
    write_json(folder / "chunks/a.json", entries[:1])
    write_json(folder / "chunks/b.json", entries[1:])
    generation = folder / "generations/0000000000000001"
    manifest = {"projection_state": {"chunks": ["a", "b"]}, "recovery_journal_segment": {"path": JOURNAL}}
    write_json(generation / "manifest.json", manifest)
    write_json(generation / "runtime-state.json", {"session_metadata": {"cwd": cwd}, **runtime})
    snapshot = {"history": {"entries": []}, "session": {"tokenUsage": tokens}}
    write_json(generation / "projection-state.json", {"snapshot": snapshot})
    write_lines(folder / JOURNAL, [{"type": "projection_delta", "payload": {"delta": [it]}} for it in changes])
    write_json(folder / "meta.json", {"title": title, "config": {"model_name": "one"}})
    pointer = {"store_format": "mistral.vibe.unified-session-store/v1", "generation": generation.name}
    return write_json(folder / "CURRENT", pointer)


def older_call(id, name, arguments, output):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "tool_calls": [{"id": id, "function": function}]},
        {"role": "tool", "tool_call_id": id, "name": name, "content": output},
    ]


def write_older_session(home, id, turns, cwd=CWD, title=None, start=START, below=None, **facts):
    """`below` is the log of a subagent's parent."""
    parent = Path(below).parent / "agents" if below else Path(home, STORE)
    folder = parent / f"session_20260101_120000_{id[:8]}"
    times = {"start_time": iso(start), "end_time": iso(start + len(turns))}
    meta = {"session_id": id, "title": title, "environment": {"working_directory": cwd}, **times, **facts}
    write_json(folder / "meta.json", meta)
    rows = [it if isinstance(it, dict) else {"role": it[0], "content": it[1]} for it in turns]
    return write_lines(folder / "messages.jsonl", rows)
