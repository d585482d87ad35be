"""Work that Pi keeps only inside a tool's result: the calls of a script, and the messages of a subagent."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._base.model import Json
from dejavu._sources.content import content_blocks, fields_of, items_of, number_after, output_text, text_of
from dejavu._sources.late_records import LateRecords


def exit_code_in(output: str) -> int | None:
    return number_after(output.rstrip().rpartition("\n")[2], "Command exited with code ")


def subagent_messages(result: Json) -> Iterator[Json]:
    """The extension that comes with Pi runs subagents without a session of their own."""
    runs = fields_of(result.get("details")).get("results") if result.get("toolName") == "subagent" else None
    for run in map(fields_of, items_of(runs)):
        if not run.get("sessionFile"):
            yield from map(fields_of, items_of(run.get("messages")))


def tell_nested_work(late: LateRecords, owner: str, result: Json) -> None:
    for at, call in enumerate(map(fields_of, items_of(fields_of(result.get("nestedCalls")).get("calls")))):
        if call.get("status") in ("ok", "error"):
            error = text_of(call.get("error"))
            late.note(f"{owner}/{at}", text_of(call.get("name")), call.get("arguments"), owner)
            late.settled(f"{owner}/{at}", error, 0 if call["status"] == "ok" else exit_code_in(error))
    for message in subagent_messages(result):
        if message.get("role") == "toolResult":
            output = output_text(message.get("content"))
            code = exit_code_in(output) if message.get("isError") else 0
            patch = text_of(fields_of(message.get("details")).get("patch"))
            late.settled(f"{owner}/{message.get('toolCallId')}", output, code, patch)
        for block in content_blocks(message.get("content")):
            if block.get("type") == "toolCall":
                late.note(f"{owner}/{block.get('id')}", text_of(block.get("name")), block.get("arguments"), owner)
