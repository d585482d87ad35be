"""Builds Grok Build's sessions."""

from pathlib import Path
from urllib.parse import quote

from stores.writing import CWD, START, write_json, write_lines

_KINDS = {"user": "user_message_chunk", "assistant": "agent_message_chunk", "thinking": "agent_thought_chunk"}


def update(kind, **fields):
    return {"sessionUpdate": kind, **fields}


def chunk(role, text, marks=None, **facts):
    return update(_KINDS[role], content={"type": "text", "text": text, "_meta": marks}, _meta=facts)


def call(id, name, arguments, raw, shown=None, status="completed"):
    content = [] if shown is None else [{"type": "content", "content": {"type": "text", "text": shown}}]
    return [
        update("tool_call", toolCallId=id, title=name, rawInput=arguments),
        update("tool_call_update", toolCallId=id, title="For the screen"),
        update("tool_call_update", toolCallId=id, status=status, content=content, rawOutput=raw),
    ]


def command(id, line, printed, code=0):
    raw = {"type": "Bash", "output": list(printed.encode()), "exit_code": code}
    return call(id, "run_terminal_command", {"command": line}, raw)


def tokens(read, output=0, cached=0, requests=1):
    return {"one": {"inputTokens": read, "outputTokens": output, "cachedReadTokens": cached, "modelCalls": requests}}


def turn_end(prompt_id, *counts, reason="end_turn"):
    return update("turn_completed", prompt_id=prompt_id, stop_reason=reason, usage={"modelUsage": tokens(*counts)})


def write_session(home, id, turns, cwd=CWD, title=None, start=START, **summary):
    folder = Path(home, ".grok/sessions", quote(cwd, safe=""), id)
    write_json(folder / "summary.json", {"info": {"id": id, "cwd": cwd}, "generated_title": title, **summary})
    updates = [turn if isinstance(turn, dict) else chunk(*turn) for turn in turns]
    rows = [
        {"timestamp": 1, "params": {"update": it, "_meta": {"agentTimestampMs": (start + at) * 1000}}}
        for at, it in enumerate(updates)
    ]
    return write_lines(folder / "updates.jsonl", rows)
