"""OpenCode's database, version 1, with only the columns that are read."""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from dejavu._base.model import Json
from dejavu._sources.writers import script as steps
from dejavu._sources.writers.script import Script, tokens

_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS session (id TEXT PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE IF NOT EXISTS message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (id TEXT PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE INDEX IF NOT EXISTS messages_of_session ON message (session_id, time_created, id);
    CREATE INDEX IF NOT EXISTS parts_of_message ON part (message_id, id);
    CREATE INDEX IF NOT EXISTS parts_of_session ON part (session_id);
"""


def write_opencode(home: str, script: Script) -> None:
    path = Path(home, ".local", "share", "opencode", "opencode.db")
    path.parent.mkdir(parents=True, exist_ok=True)
    name = script.id.replace("-", "")[:26]
    timed = list(script.timed())
    session = f"ses_{name}"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(_SCHEMA)
        header = (session, script.cwd, script.title, timed[0][1], timed[-1][1])
        connection.execute("INSERT INTO session VALUES (?, NULL, ?, ?, ?, ?)", header)
        for number, time, step in timed:
            key = f"{name}{number:03}"
            message = json.dumps(_message(number, time, step))
            connection.execute(
                "INSERT INTO message VALUES (?, ?, ?, ?, ?)", (f"msg_{key}", session, time, time, message)
            )
            part = (f"prt_{key}", f"msg_{key}", session, time, json.dumps(_part(number, step)))
            connection.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?)", part)


def _message(number: int, time: int, step: steps.Step) -> Json:
    if isinstance(step, steps.Request):
        return {"role": "user", "time": {"created": time}}
    fresh, output, cached = tokens(number, step)
    usage = {"input": fresh, "output": output, "cache": {"read": cached, "write": 0}}
    return {"role": "assistant", "time": {"created": time}, "modelID": "qwen3-coder", "tokens": usage}


def _part(number: int, step: steps.Step) -> Json:
    def tool(name: str, arguments: Json, output: str, **metadata: object) -> Json:
        state = {"status": "completed", "input": arguments, "output": output, "metadata": metadata}
        return {"type": "tool", "tool": name, "callID": f"call_{number}", "state": state}

    match step:
        case steps.Request(text) | steps.Reply(text):
            return {"type": "text", "text": text}
        case steps.Think(text):
            return {"type": "reasoning", "text": text}
        case steps.Shell(command, output, code):
            return tool("bash", {"command": command}, output, exit=code)
        case steps.Read(path, text):
            return tool("read", {"filePath": path}, text)
        case steps.Patch(path, old, new):
            return tool("edit", {"filePath": path, "oldString": old, "newString": new}, "Edit applied.")
    raise ValueError(f"no OpenCode record for {type(step).__name__}")
