"""Packs of format 1, spelled out. Every later release must open them, so these cases never change."""

import hashlib
import json
from pathlib import Path

from features.archive.helpers import repack

ID = "0b5e7c1a-0000-4000-8000-000000000001"


def shelve(env, source, store, name, kind, member, records):
    data = "".join(json.dumps(record) + "\n" for record in records).encode()
    file = {"name": member, "size": len(data), "sha256": hashlib.sha256(data).hexdigest(), "mode": 384, "modified": 1e9}
    manifest = {
        "format": 1, "source": source, "store": store, "name": name, "kind": kind, "version": 1, "seen": 0,
        "savedAt": "2026-03-04T10:00:00.000Z", "files": [file],
        "session": {"id": ID, "part": "", "cwd": "/work/shop", "title": "Cold kettle", "messages": 1},
    }  # fmt: skip
    pack = Path(env.archive_folder, f"{source}-0123456789ab/sessions/{ID}.tar.zst")
    pack.parent.mkdir(parents=True)
    repack(pack, {member: data, "dejavu-manifest.json": json.dumps(manifest).encode()})
    return data


def test_an_agents_own_files(cli, env, home):
    name = f"projects/-work-shop/{ID}.jsonl"
    record = {"type": "user", "uuid": "u1", "message": {"role": "user", "content": "kettle"}}
    data = shelve(env, "claude", "~/.claude/projects", name, "files", name, [record])
    [hit] = cli("find", "kettle", "--json").json["hits"]
    assert (hit["id"], hit["title"], hit["project"], hit["archived"]) == (ID, "Cold kettle", "/work/shop", True)
    cli("archive", "restore", ID)
    assert (home / ".claude" / name).read_bytes() == data


def test_a_readable_copy(cli, env):
    events = [
        {"type": "record", "position": 1, "timestamp": "2026-03-04T09:00:00.000Z", "ref": {}, "hidden": False},
        {"type": "say", "role": "user", "text": "kettle", "block": None, "injected": False, "note": "", "shown": ""},
        {"type": "think", "text": "hm", "block": None},
        {"type": "call", "callId": "c1", "name": "bash", "input": {"command": "ls"}, "block": None},
        {"type": "result", "callId": "c1", "output": "no", "isError": False, "name": "", "block": None},
        {"type": "exited", "callId": "c1", "code": 2},
        {"type": "usage", "reply": "r", "model": "m", "fresh": 7, "output": 3, "cacheRead": 0, "cacheWrite": 0},
        {"type": "spawned", "callId": "c1", "child": "other"},
        {"type": "attachment", "role": "user", "label": "[image]", "block": None},
        {"type": "record", "position": 2, "timestamp": "", "ref": {}, "hidden": False},
        {"type": "aside", "role": "user", "text": "given up"},
        {"type": "abandon", "positions": [2]},
    ]
    shelve(env, "hermes", "~/.hermes/state.db", f"#{ID}", "events", "events.jsonl", events)
    shown = cli("transcript", ID, "--thinking", "--json")
    read = [(it["kind"], it.get("text") or it.get("input") or it["exitCode"]) for it in shown.json["events"]]
    tools = [("tool_call", {"command": "ls"}), ("tool_result", 2)]
    assert (read, shown.err) == ([("user", "kettle"), ("thinking", "hm"), *tools, ("user", "[image]")], "")
    assert cli("search", "given up", "--json").json["matches"][0]["abandoned"]
