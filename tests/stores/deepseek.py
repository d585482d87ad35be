"""Builds the logs of DeepSeek Harness."""

import json
from pathlib import Path

import zstandard

from stores.writing import CWD, START, write_lines


def event(kind, /, **data):
    return {"type": kind, "data": data}


def _texts(*texts):
    return [{"type": "text", "text": text} for text in texts]


def prompt(*texts, **source):
    return event("user/message", content=_texts(*texts), source=source or {"kind": "user"})


def reply(block, id="", **usage):
    content = _texts(block) if isinstance(block, str) else [block]
    return event("assistant/message", message={"id": id, "content": content, "source": {"model": "one"}}, usage=usage)


def call(name, arguments, output, failed=False, is_wrapped=False, **meta):
    result = {"toolCallId": name, "content": _texts(output), "isError": failed}
    message = {"content": [{"type": "tool-result", **result}]} if is_wrapped else result
    return [
        reply({"type": "tool-call", "id": name, "name": name, "arguments": json.dumps(arguments)}),
        event("tool/result", message=message, meta=meta),
    ]


def write_plain_session(home, id, turns, cwd=CWD, title=None, start=START, version=4, **header):
    """As it is stored with compression turned off."""
    records = [it if isinstance(it, dict) else (prompt if it[0] == "user" else reply)(it[1]) for it in turns]
    if title:
        records.insert(0, event("session/title", title=title, source={"kind": "provider"}))
    rows = [{**record, "seq": at, "time": (start + at) * 1000} for at, record in enumerate(records)]
    name = f"session.v{version}.jsonl" if version else "session.jsonl"
    path = Path(home, ".dsh/sessions", f"-{cwd.replace('/', '-')}--", id, name)
    return write_lines(path, [{"type": "session", "version": version, "id": id, "cwd": cwd, **header}, *rows])


def write_session(*arguments, **options):
    """A frame for each line."""
    plain = Path(write_plain_session(*arguments, **options))
    packed = Path(f"{plain}.zstd")
    packed.write_bytes(b"".join(map(zstandard.compress, plain.read_bytes().splitlines(keepends=True))))
    plain.unlink()
    return str(packed)
