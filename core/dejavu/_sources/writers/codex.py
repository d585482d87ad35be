"""Codex's rollouts."""

from __future__ import annotations

import difflib
import json
from pathlib import Path

from dejavu._base.model import Json
from dejavu._base.times import from_epoch_ms
from dejavu._sources.writers import script as steps
from dejavu._sources.writers.script import Script, tokens, write_records


def write_codex(home: str, script: Script) -> None:
    started = script.started
    header = {"id": script.id, "cwd": script.cwd, "git": {"branch": script.branch}}
    lineage = {"forked_from_id": script.fork_of.id} if script.fork_of else {}
    context = message_item("user", f"<environment_context>\n  <cwd>{script.cwd}</cwd>\n</environment_context>")
    records = [
        (started, "session_meta", header | lineage),
        (started, "response_item", context),
        (started, "turn_context", {"cwd": script.cwd, "model": "gpt-5-codex"}),
    ]
    total = dict.fromkeys(("input_tokens", "output_tokens", "cached_input_tokens"), 0)
    for number, time, step in script.timed():
        timestamp = from_epoch_ms(time)
        records += [(timestamp, "response_item", item) for item in _items(f"call_{script.id[:8]}{number}", step)]
        if not isinstance(step, steps.Request):
            fresh, output, cached = tokens(number, step)
            last = dict(zip(total, (fresh + cached, output, cached), strict=True))
            total = {name: count + last[name] for name, count in total.items()}
            usage = {"type": "token_count", "info": {"total_token_usage": total, "last_token_usage": last}}
            records.append((timestamp, "event_msg", usage))
    path = Path(rollout_below(str(Path(home, ".codex")), started, script.id))
    write_records(path, ({"timestamp": time, "type": kind, "payload": payload} for time, kind, payload in records))
    write_records(Path(home, ".codex", "session_index.jsonl"), [{"id": script.id, "thread_name": script.title}])


def rollout_below(store: str, started: str, thread: str) -> str:
    name = f"rollout-{started[:19].replace(':', '-')}-{thread}.jsonl"
    return str(Path(store, "sessions", *started[:10].split("-"), name))


def message_item(role: str, text: str) -> Json:
    kind = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


def _items(call_id: str, step: steps.Step) -> list[Json]:
    match step:
        case steps.Request(text):
            return [message_item("user", text)]
        case steps.Reply(text):
            return [message_item("assistant", text)]
        case steps.Think(text):
            return [{"type": "reasoning", "summary": [{"type": "summary_text", "text": text}]}]
        case steps.Read(path, text):
            return _items(call_id, steps.Shell(f"cat {path}", text))
        case steps.Shell(command, output, code):
            arguments = json.dumps({"cmd": command})
            output = f"Process exited with code {code}\nOutput:\n{output}"
            return [
                {"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": call_id},
                {"type": "function_call_output", "call_id": call_id, "output": output},
            ]
        case steps.Patch(path, old, new):
            changes = list(difflib.unified_diff(old.split("\n"), new.split("\n"), lineterm=""))[3:]
            patch = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *changes, "*** End Patch"])
            return [
                {"type": "custom_tool_call", "name": "apply_patch", "input": patch, "call_id": call_id},
                {"type": "custom_tool_call_output", "call_id": call_id, "output": f"Success. Updated:\nM {path}"},
            ]
    raise ValueError(f"no Codex record for {type(step).__name__}")
