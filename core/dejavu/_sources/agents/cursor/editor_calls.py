"""A tool call of the editor, which a bubble holds together with its result."""

from __future__ import annotations

import sqlite3

from dejavu._base.model import USER, Json
from dejavu._sources.agents.cursor.editor_databases import value_of
from dejavu._sources.agents.cursor.speech import answer_text, say_plan
from dejavu._sources.content import fields_of, items_of, output_text, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.edits import edits_of
from dejavu._sources.file_records import Excerpt, FileRecord
from dejavu._sources.sink import Sink
from dejavu._sources.targets import target_of

_CONTENT_KEY = "composer.content."
_CONTEXT_LINES = 3


def tell_call(sink: Sink, database: sqlite3.Connection, call: Json, bubble: str) -> None:
    if not (name := text_of(call.get("name"))):
        return
    call_id = text_of(call.get("toolCallId")) or bubble
    result = fields_of(parsed_if_json(call.get("result")))
    arguments = _arguments(database, call, result)
    sink.call(call_id, name, arguments)
    say_plan(sink, name, arguments)
    refused = call.get("userDecision") == "rejected" or result.get("rejected") or result.get("applyFailed")
    failed = bool(refused) or call.get("status") in ("error", "cancelled")
    if failed or call.get("result") or call.get("status") == "completed":
        sink.result(call_id, _output(call, result), failed, name)
    if isinstance(code := result.get("exitCodeV2", result.get("exitCode")), int):
        sink.exited(call_id, code)
    elif not failed and (fields_of(arguments).get("is_background") or fields_of(arguments).get("isBackground")):
        sink.backgrounded(call_id)
    if sink.detailed and not failed and parsed_if_json(call.get("rawArgs")):
        _tell_change(sink, database, call_id, target_of(arguments) or "", result)
    if name == "ask_question":
        answers = (
            answer_text(
                arguments, each.get("questionId"), items_of(each.get("selectedOptionIds")), each.get("freeformText")
            )
            for each in map(fields_of, items_of(result.get("answers")))
        )
        sink.say(USER, "\n".join(filter(None, answers)))


def _tell_change(sink: Sink, database: sqlite3.Connection, call_id: str, path: str, result: Json) -> None:
    """What the model sent may be a sketch, or a whole file that was mostly there."""
    before, after = (_content(database, result.get(key)) for key in ("beforeContentId", "afterContentId"))
    if path and before and after is not None and before != after:
        sink.edited(call_id, edits_of("edit", {"path": path, **_replacement(before, after)}))
        if sink.wants_files:
            sink.found(call_id, FileRecord(path, Excerpt(before), after))


def _arguments(database: sqlite3.Connection, call: Json, result: Json) -> object:
    """What the model sent. Newer releases keep only the editor's own parameters, which are given the usual names."""
    sent = parsed_if_json(call.get("rawArgs"))
    if sent and not isinstance(sent, dict):
        return sent
    parameters = fields_of(parsed_if_json(call.get("params")))
    arguments = dict(sent or parameters)
    arguments.pop("parsingResult", None)  # The command again, word by word.
    if not target_of(arguments) and (path := parameters.get("relativeWorkspacePath") or parameters.get("targetFile")):
        arguments["path"] = path
    if not sent and (after := _content(database, result.get("afterContentId"))) is not None:
        arguments |= _replacement(_content(database, result.get("beforeContentId")) or "", after)
    if isinstance(result.get("finalTodos"), list):
        arguments |= {"todos": result["finalTodos"], "merge": False}
    return arguments


def _content(database: sqlite3.Connection, key: object) -> str | None:
    return value_of(database, "cursorDiskKV", text_of(key)) if text_of(key).startswith(_CONTENT_KEY) else None


def _replacement(before: str, after: str) -> Json:
    """The stretch in which two versions of a file differ."""
    if not before:
        return {"contents": after}
    old = before.splitlines(keepends=True)
    new = after.splitlines(keepends=True)
    start = max(_shared(old, new) - _CONTEXT_LINES, 0)
    old = old[start:]
    new = new[start:]
    end = max(_shared(old[::-1], new[::-1]) - _CONTEXT_LINES, 0)
    return {"old_string": "".join(old[: len(old) - end]), "new_string": "".join(new[: len(new) - end])}


def _shared(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (line, twin) in pairs if line != twin), min(len(one), len(other)))


def _output(call: Json, result: Json) -> str:
    error = text_of(fields_of(parsed_if_json(call.get("error"))).get("clientVisibleErrorMessage"))
    shown = text_of(result.get("output") or result.get("contents"))
    return error or shown or output_text(call.get("error") or call.get("result"))
