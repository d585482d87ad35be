"""Builds Kimi Code's sessions."""

from pathlib import Path

from stores.writing import CWD, START, write_json, write_lines


def prompt(*texts, **origin):
    content = [{"type": "text", "text": text} for text in texts]
    message = {"role": "user", "content": content, "origin": origin or {"kind": "user"}}
    return {"type": "context.append_message", "message": message}


def event(kind, **fields):
    return {"type": "context.append_loop_event", "event": {"type": kind, **fields}}


def call(name, arguments, output, **result):
    return [
        event("tool.call", toolCallId=name, name=name, args=arguments),
        event("tool.result", toolCallId=name, result={"output": output, **result}),
    ]


def usage(model="mine", **tokens):
    return {"type": "usage.record", "model": model, "usage": tokens}


def _record(role, text):
    return prompt(text) if role == "user" else event("content.part", part={"type": "text", "text": text})


def write_session(home, id, turns, cwd=CWD, title=None, start=START, agent="main", protocol="1.5", **state):
    folder = Path(home, ".kimi-code/sessions/wd_app_0a1b2c", id)
    if agent == "main":
        named = {"title": title, "titleKind": "generated"} if title else {}
        write_json(folder / "state.json", {"cwd": cwd, **named, **state})
    records = (turn if isinstance(turn, dict) else _record(*turn) for turn in turns)
    rows = [{**record, "time": (start + at) * 1000} for at, record in enumerate(records)]
    header = {"type": "metadata", "protocol_version": protocol}
    return write_lines(folder / "agents" / agent / "wire.jsonl", [header, *rows])
