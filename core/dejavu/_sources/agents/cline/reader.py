"""A session of Cline's CLI or newer extension: one document of messages, and a manifest beside it."""

from __future__ import annotations

import os
import re

from dejavu._base.errors import UnreadableError
from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.cline import MESSAGES, manifest_of
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import (
    IMAGE,
    content_blocks,
    counts_of,
    fields_of,
    items_of,
    joined_texts,
    number_after,
    output_text,
    say_summary,
    split_leading,
    text_of,
)
from dejavu._sources.decoding import parsed_if_json, side_document
from dejavu._sources.documents import load_document
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import check_version

_TYPED = re.compile(r"<(user_input|user_command)\b[^>]{0,200}>(.*)</\1>", re.S)
_MODE_NOTICE = (("<mode_notice>", "</mode_notice>"),)
_NOTICES = ("[SYSTEM]", "<mode_notice>", "[TASK RESUMPTION]")
#: The tools through which it answers, each with the key of the text.
REPLY_KEYS = {"submit_and_exit": "summary", "attempt_completion": "result", "plan_mode_respond": "response"}
_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


def read_session(sink: Sink) -> None:
    session = sink.session
    document = fields_of(load_document(session))
    manifest = side_document(manifest_of(session.locator))
    _describe(sink, manifest)
    if not check_version(session, document.get("version"), 1):
        return
    if not isinstance(document.get("messages"), list):
        raise UnreadableError("unknown layout: it has no messages")
    messages = list(map(fields_of, document["messages"]))
    late = LateRecords(sink)
    imported = from_stored(fields_of(fields_of(manifest.get("metadata")).get("importedFrom")).get("importedAt"))
    sums = _sums_in(messages) if sink.detailed else set()
    for position, message in enumerate(messages, 1):
        sink.record(position, from_stored(message.get("ts")) or sink.timestamp, {"message": position - 1})
        session.broken += not message
        try:
            _message(sink, message, late)
            if imported and sink.timestamp <= imported:
                _disown_work(sink, message)
            else:
                _tell_tokens(sink, message, position in sums)
        except MALFORMED as error:
            sink.skip_record(error)


def _describe(sink: Sink, manifest: Json) -> None:
    session = sink.session
    folder, name = os.path.split(session.locator)
    metadata = fields_of(manifest.get("metadata"))
    session.id = os.path.basename(folder)
    session.cwd = text_of(manifest.get("cwd") or manifest.get("workspace_root"))
    session.branch = text_of(fields_of(metadata.get("git")).get("branch"))
    sink.timestamp = from_stored(manifest.get("started_at"))
    if name != session.id + MESSAGES:
        session.subagent = True
        session.parent = session.id
        session.part = name.removesuffix(MESSAGES)
        return
    session.origin = text_of(fields_of(metadata.get("fork")).get("forkedFromSessionId"))
    session.automated = manifest.get("interactive") is False
    title = text_of(metadata.get("title"))
    if title.rstrip(".…") not in text_of(manifest.get("prompt")):  # Until it is renamed, it is the prompt's start.
        session.title = title


def _message(sink: Sink, message: Json, late: LateRecords) -> None:
    role = ASSISTANT if message.get("role") == ASSISTANT else USER
    for block in content_blocks(message.get("content")):
        kind = block.get("type")
        if kind == "text" and role == USER:
            _prompt(sink, text_of(block.get("text")), fields_of(message.get("metadata")))
        elif kind == "text":
            sink.say(ASSISTANT, text_of(block.get("text")))
        elif kind == "thinking":
            sink.think(text_of(block.get("thinking")))
        elif kind == "tool_use":
            call_id, name = text_of(block.get("id")), text_of(block.get("name"))
            tell_call(sink, call_id, name, block.get("input"))
            late.note(call_id, name, block.get("input"), call_id)
        elif kind == "tool_result":
            _result(sink, block, late)
        elif kind == "file":
            sink.aside(role, text_of(block.get("content")))
            sink.attachment(role, f"[file: {text_of(block.get('path'))}]")
        elif kind == "image":
            sink.attachment(role, IMAGE)
    sink.note_model(fields_of(message.get("modelInfo")).get("id"))


def _disown_work(sink: Sink, message: Json) -> None:
    for block in content_blocks(message.get("content")):
        if block.get("type") == "tool_use":
            sink.disown(text_of(block.get("id")))


def _sums_in(messages: list[Json]) -> set[int]:
    """If none of the replies to a prompt has tokens of its own, the last is given those of them all."""
    turns: list[list[int]] = [[]]
    for position, message in enumerate(messages, 1):
        if message.get("role") == ASSISTANT:
            if not fields_of(message.get("metadata")).get("displayOnly"):
                turns[-1].append(position)
        elif all(block.get("type") != "tool_result" for block in content_blocks(message.get("content"))):
            turns.append([])
    return {turn[-1] for turn in turns if turn[1:] and not any(messages[at - 1].get("metrics") for at in turn[:-1])}


def _tell_tokens(sink: Sink, message: Json, is_sum: bool) -> None:
    model = text_of(fields_of(message.get("modelInfo")).get("id"))
    if metrics := fields_of(message.get("metrics")):
        whole_input, output, read, written = counts_of(metrics, _TOKENS)
        reply = f"{message.get('id')}:{sink.timestamp}"
        sink.usage(reply, model, max(0, whole_input - read - written), output, read, written, is_sum=is_sum)


def _prompt(sink: Sink, text: str, metadata: Json) -> None:
    if metadata.get("kind") == "compaction_summary":
        say_summary(sink, text)
    elif typed := _TYPED.match(split_leading(text, _MODE_NOTICE)[1]):
        sink.say(USER, split_leading(typed[2], _MODE_NOTICE)[1].strip())
    else:
        sink.say(USER, text, injected=text.startswith(_NOTICES) or metadata.get("userRunSpan") == 0)


def tell_call(sink: Sink, call_id: str, name: str, arguments: object) -> None:
    sink.call(call_id, name, arguments)
    if name in REPLY_KEYS:
        sink.say(ASSISTANT, text_of(fields_of(arguments).get(REPLY_KEYS[name])))


def _result(sink: Sink, block: Json, late: LateRecords) -> None:
    """A tool that takes several commands or files reports on each."""
    call_id = text_of(block.get("tool_use_id"))
    content = parsed_if_json(block.get("content"))
    reports = [each for each in map(fields_of, items_of(content) or [content]) if "success" in each]
    if not reports:
        output = output_text(block.get("content"))
        sink.result(call_id, output, bool(block.get("is_error")))
        if block.get("name") == "ask_question" and not block.get("is_error"):
            sink.say(USER, output)
        return
    output = joined_texts(output_text(each.get("result") or each.get("error")) for each in reports)
    sink.result(call_id, output, not all(each["success"] for each in reports))
    if code := number_after(joined_texts(each.get("error") for each in reports), "exited with code "):
        sink.exited(call_id, code)
    asked = fields_of(late.arguments_of(call_id))
    if commands := items_of(asked.get("commands")):
        _tell_runs(sink, call_id, commands, reports)
    elif output.startswith("File created successfully") and (path := text_of(asked.get("path"))):
        from dejavu._sources.diffs import lines_of, written

        # A missing file is created even by a call that names a text to replace.
        sink.edited(call_id, [written(path, lines_of(text_of(asked.get("new_text"))))])


def _tell_runs(sink: Sink, call_id: str, commands: list[object], reports: list[Json]) -> None:
    """Each command of a call passes or fails by itself."""
    if len(commands) != len(reports):
        return
    for command, report in zip(commands, reports, strict=True):
        output = output_text(report.get("result") or report.get("error"))
        code = 0 if report["success"] else number_after(text_of(report.get("error")), "exited with code ")
        if output.startswith("[Command is still running"):
            sink.backgrounded(call_id)
        elif len(commands) > 1 or not isinstance(command, str):
            sink.ran(call_id, text_of(command) or text_of(report.get("query")), output, code)
