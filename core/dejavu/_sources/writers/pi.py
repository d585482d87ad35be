"""Pi's transcripts."""

from __future__ import annotations

import re
from pathlib import Path

from dejavu._base.model import Json
from dejavu._base.times import from_epoch_ms
from dejavu._sources.writers import script as steps
from dejavu._sources.writers.script import Script, tokens, write_records


def write_pi(home: str, script: Script) -> None:
    rows: list[Json] = [{"type": "session_info", "name": script.title, "timestamp": script.started}]
    for number, time, step in script.timed():
        rows += [
            {"type": "message", "timestamp": from_epoch_ms(time), "message": message}
            for message in _messages(number, step)
        ]
    header = {"type": "session", "version": 3, "id": script.id, "timestamp": script.started, "cwd": script.cwd}
    write_records(Path(transcript_below(str(Path(home, ".pi", "agent", "sessions")), header)), [header, *linked(rows)])


def linked(rows: list[Json]) -> list[Json]:
    return [{**row, "id": f"{at + 1:08x}", "parentId": f"{at:08x}" if at else None} for at, row in enumerate(rows)]


def transcript_below(store: str, header: Json) -> str:
    project = re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", header["cwd"]))
    return str(Path(store, f"--{project}--", f"{re.sub('[:.]', '-', header['timestamp'])}_{header['id']}.jsonl"))


def _messages(number: int, step: steps.Step) -> list[Json]:
    def assistant(**block: object) -> Json:
        usage = dict(zip(("input", "output", "cacheRead"), tokens(number, step), strict=True))
        return {"role": "assistant", "content": [block], "model": "claude-haiku-4-5", "usage": usage}

    def tool(name: str, arguments: Json, output: str, failed: bool = False) -> list[Json]:
        result = {"role": "toolResult", "toolCallId": f"call_{number}", "toolName": name, "isError": failed}
        call = assistant(type="toolCall", id=f"call_{number}", name=name, arguments=arguments)
        return [call, {**result, "content": [{"type": "text", "text": output}]}]

    match step:
        case steps.Request(text):
            return [{"role": "user", "content": [{"type": "text", "text": text}]}]
        case steps.Reply(text):
            return [assistant(type="text", text=text)]
        case steps.Think(text):
            return [assistant(type="thinking", thinking=text)]
        case steps.Shell(command, output, code):
            shown = f"{output}\n\nCommand exited with code {code}" if code else output
            return tool("bash", {"command": command}, shown, bool(code))
        case steps.Read(path, text):
            return tool("read", {"path": path}, text)
        case steps.Patch(path, old, new):
            return tool("edit", {"path": path, "oldText": old, "newText": new}, f"Replaced text in {path}.")
    raise ValueError(f"no Pi record for {type(step).__name__}")
