"""An independent search for a text in a home, and builders of sessions with a secret in every kind of place."""

import base64
import gzip
import io
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import zstandard

from dejavu._base.environment import Environment
from dejavu._sessions.locate import locate
from dejavu._sessions.transcript import load_transcript
from stores import droid, opencode
from stores.claude import Claude
from stores.codex import Codex
from stores.log import session_id
from stores.pi import Omp, Pi
from stores.writing import database, insert

SECRET = "marmalade-7Qx9"
AGENTS = ("claude", "codex", "pi", "omp", "droid", "opencode", "opencode2", "opencode-json")


def files(home):
    return {path: path.read_bytes() for path in sorted(Path(home).rglob("*")) if path.is_file()}


def agents_files(home):
    """Without dejavu's own."""
    return {path: data for path, data in files(home).items() if "dejavu" not in path.relative_to(home).parts}


def readings(data, depth=5):
    """The bytes as text, and as whatever they decode to."""
    if data.startswith(b"\x28\xb5\x2f\xfd"):
        data = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data), read_across_frames=True).read()
    elif data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    text = data.decode("utf-8", "replace")
    yield text
    for literal in re.findall(r'"(?:[^"\\]|\\.)*"', text) if depth else ():
        try:
            value = json.loads(literal)
            if "\\" in literal:
                yield from readings(value.encode("utf-8", "replace"), depth - 1)
            elif len(value) > 11:
                yield base64.b64decode(value.rpartition("base64,")[2], validate=True).decode("utf-8", "replace")
        except ValueError:
            pass


def holding(home, text=SECRET):
    found = set()
    for path, data in files(home).items():
        pieces = [data]
        if data.startswith(b"SQLite format 3"):
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
                for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                    cells = (cell for row in connection.execute(f"SELECT * FROM {table}") for cell in row)
                    pieces += [it if isinstance(it, bytes) else str(it).encode() for it in cells]
        if any(text.casefold() in it.casefold() for piece in pieces for it in readings(piece)):
            found.add(re.sub(r"-(wal|journal)$", "", str(path)))
    return found


def unnamed(home, result, text=SECRET):
    """The files that hold the text although the report does not say so."""
    named = [entry["path"] for entry in result["remaining"]]
    return {path for path in holding(home, text) if not any(Path(path).is_relative_to(it) for it in named)}


def records(path):
    return [json.loads(line) for line in Path(path).read_bytes().split(b"\n") if line.strip()]


def events(name):
    return load_transcript(locate(Environment(), str(name)).session).events


def write(home, agent, turns, number=1):
    """Turns are ("prompt" | "reply" | "think", text) and ("shell", command, output). Returns the locator."""
    if agent == "droid":
        return droid.write_session(
            home, session_id(number), [it for at, turn in enumerate(turns) for it in _droid(at, *turn)]
        )
    if agent.startswith("opencode"):
        return _opencode(home, agent, f"ses_{number}", turns)
    log = {"claude": Claude, "codex": Codex, "pi": Pi, "omp": Omp}[agent](home, number)
    for kind, *texts in turns:
        if agent == "claude" and kind == "prompt":
            log.write({"type": "queue-operation", "operation": "enqueue", "content": texts[0]})
            log.write({"type": "queue-operation", "operation": "dequeue"})
        getattr(log, kind)(*texts)
        if agent == "claude" and kind == "prompt":
            log.write({"type": "last-prompt", "lastPrompt": texts[0]})
        if agent == "codex" and kind == "reply":
            log.event("task_complete", last_agent_message=texts[0])
    return str(log)


def _droid(at, kind, text, output=""):
    if kind == "shell":
        yield droid.message(
            "assistant", {"type": "tool_use", "id": f"c{at}", "name": "Execute", "input": {"command": text}}
        )
        yield droid.message("user", {"type": "tool_result", "tool_use_id": f"c{at}", "content": output})
    elif kind == "think":
        block = {"type": "thinking", "thinking": text, "signature": "c2ln"}
        yield droid.message("assistant", block, chatCompletionReasoningContent=text)
    else:
        yield droid.message("user" if kind == "prompt" else "assistant", text)


def _opencode(home, agent, name, turns):
    messages = []
    for at, (kind, text, *output) in enumerate(turns):
        part = {"type": "reasoning" if kind == "think" else "text", "text": text}
        if kind == "shell":
            part = opencode.tool("bash", f"c{at}", {"command": text}, output[0], preview=output[0])
        role = "user" if kind == "prompt" else "assistant"
        if agent != "opencode2":
            messages.append({"role": role, "parts": [part]})
        else:
            messages.append({"type": role, **({"text": text} if role == "user" else {"content": [part]})})
    if agent != "opencode":
        return (opencode.write_v2_session if agent == "opencode2" else opencode.write_stored_session)(
            home, name, messages
        )
    locator = opencode.write_session(home, name, messages)
    with database(opencode.database_path(home)) as connection:
        for at, message in enumerate(messages):
            part = {"id": opencode.part_id(name, at, 0), **message["parts"][0]}
            insert(connection, "event", aggregate_id=name, data={"sessionID": name, "part": part})
    return locator


def leaky(home, agent, number=1, secret=SECRET):
    """Events: 0 prompt, 1 thinking, 2 call, 3 result, 4 reply, 5 prompt, 6 reply."""
    turns = [
        ("prompt", f"Deploy it.\nThe passphrase is {secret}\nThanks."),
        ("think", f"So {secret} unlocks it."),
        ("shell", f"unlock --with {secret}", f"opening\nusing {secret}\ndone"),
        ("reply", f"I used {secret}."),
        ("prompt", "What next?"),
        ("reply", "Nothing more."),
    ]
    return write(home, agent, turns, number)
