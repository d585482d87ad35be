"""Claude Code's transcripts and memory notes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dejavu._base.model import Json
from dejavu._base.times import from_epoch_ms
from dejavu._sources.writers import script as steps
from dejavu._sources.writers.script import Script, tokens, write_records

#: Claude Code cuts a longer name there, and adds a hash that we cannot make. It finds a session by its id anywhere.
_KEY_CHARS = 200


def project_key(cwd: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", cwd)[:_KEY_CHARS]


def user_row(content: object, **fields: object) -> Json:
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def _project_folder(home: str, cwd: str) -> Path:
    return Path(home, ".claude", "projects", project_key(cwd))


def write_claude(home: str, script: Script) -> None:
    folder = _project_folder(home, script.cwd)
    title = {"type": "ai-title", "aiTitle": script.title, "sessionId": script.id}
    write_records(folder / f"{script.id}.jsonl", [*_rows(script, script.id), title])
    for number, time, step in script.timed():
        if isinstance(step, steps.Delegate):
            helper = replace(script, title=step.task, start=time / 1000, steps=step.steps)
            stem = folder / script.id / "subagents" / f"agent-{_agent_id(script, number)}"
            write_records(stem.with_suffix(".jsonl"), _rows(helper, script.id))
            write_records(stem.with_suffix(".meta.json"), [{"description": step.task}])


def write_claude_note(home: str, cwd: str, name: str, text: str, modified: float) -> None:
    path = _project_folder(home, cwd) / "memory" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    os.utime(path, (modified, modified))


def _agent_id(script: Script, number: int) -> str:
    return f"a{script.id[:8]}{number:02x}"


def _rows(script: Script, owner: str) -> Iterator[Json]:
    common = {"sessionId": owner, "cwd": script.cwd, "gitBranch": script.branch, "isSidechain": owner != script.id}
    parent = None
    for number, time, step in script.timed():
        copied = {"requestSessionId": script.fork_of.id} if script.fork_of and step in script.fork_of.steps else {}
        for part, row in enumerate(_step_rows(script, number, step)):
            key = f"{script.id[:31]}{number:04x}{part}"
            link = {"uuid": key, "parentUuid": parent, "timestamp": from_epoch_ms(time + part * 900)}
            yield row | common | copied | link
            parent = key


def _step_rows(script: Script, number: int, step: steps.Step) -> list[Json]:
    call_id = f"toolu_{script.id[:8]}{number:03}"

    def assistant(**block: object) -> Json:
        names = ("input_tokens", "output_tokens", "cache_read_input_tokens")
        message = {"id": f"msg_{script.id[:8]}{number:03}", "model": "claude-sonnet-4-5", "content": [block]}
        usage = dict(zip(names, tokens(number, step), strict=True))
        return {"type": "assistant", "message": {**message, "role": "assistant", "usage": usage}}

    def tool(name: str, arguments: Json, output: str, failed: bool = False, **details: object) -> list[Json]:
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
        call = assistant(type="tool_use", id=call_id, name=name, input=arguments)
        return [call, user_row([result], toolUseResult=details)]

    match step:
        case steps.Request(text):
            return [user_row(text)]
        case steps.Reply(text):
            return [assistant(type="text", text=text)]
        case steps.Think(text):
            return [assistant(type="thinking", thinking=text, signature="ZGVtbw==")]
        case steps.Shell(command, output, code):
            shown = f"Exit code {code}\n{output}" if code else output
            return tool("Bash", {"command": command}, shown, bool(code), stdout=output)
        case steps.Read(path, text, is_whole):
            path, lines = f"{script.cwd}/{path}", text.count("\n") + 1
            place = {"filePath": path, "startLine": 1, "numLines": lines, "totalLines": lines} if is_whole else {}
            return tool("Read", {"file_path": path}, text, type="text", file={"content": text, **place})
        case steps.Patch(path, old, new):
            arguments = {"file_path": f"{script.cwd}/{path}", "old_string": old, "new_string": new}
            return tool("Edit", arguments, f"The file {path} has been updated.")
        case steps.Delegate(task, (steps.Request(brief), *_, steps.Reply(answer))):
            return tool("Task", {"description": task, "prompt": brief}, answer, agentId=_agent_id(script, number))
        case steps.Compact(summary):
            return [user_row(summary, isCompactSummary=True)]
    raise ValueError("a subagent's steps run from a prompt to a reply")
