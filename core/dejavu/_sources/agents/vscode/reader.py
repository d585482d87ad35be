"""A chat of VS Code: a list of requests, each with what the panel showed and what the model was sent."""

from __future__ import annotations

import os
import re

from dejavu._base.errors import UnreadableError
from dejavu._base.model import ASSISTANT, IN_TOOL, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.vscode.changes import ChatLog
from dejavu._sources.agents.vscode.panel import command_in, edit_arguments, output_in, status_in, tell_subagents_work
from dejavu._sources.agents.vscode.tokens import tell_tokens
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import fields_of, items_of, joined_texts, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.documents import load_document
from dejavu._sources.late_records import LateRecords
from dejavu._sources.questions import say_answers
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import check_version
from dejavu._sources.workspaces import path_of, place_in_workspace

_FAILURES = (
    "The user chose to skip the tool call", "The user cancelled the tool call", "ERROR", "String replacement failed",
    "Applying patch failed", "File already exists",
)  # fmt: skip
_GOES_ON = re.compile(r"[^\n]{0,2000}?running in terminal with ID=([\w-]+)")
_NOTICE = re.compile(r"\[Terminal ([\w-]+) notification: (?:command completed with exit code (-?\d{1,9}))?")
_EXITED = re.compile(r"^Command exited with code (-?\d{1,9})\s*\Z", re.MULTILINE)


def read_chat(sink: Sink) -> None:
    session = sink.session
    folder, name = os.path.split(session.locator)
    session.id = os.path.splitext(name)[0]
    place_in_workspace(session, os.path.dirname(folder))
    log = ChatLog(sink) if name.endswith(".jsonl") else None
    chat = log.chat if log else fields_of(load_document(session))
    if not session.size or not check_version(session, chat.get("version"), 3):
        return
    if not isinstance(chat.get("requests"), list):
        raise UnreadableError("unknown layout: it has no requests")
    session.title = text_of(chat.get("customTitle") or chat.get("computedTitle"))
    time = from_stored(chat.get("creationDate"))
    undone: list[int] = []
    late = LateRecords(sink)
    for at, (request, is_undone) in enumerate(_in_order(chat["requests"], log.removed if log else [])):
        time = from_stored(request.get("timestamp")) or time
        positions = (2 * at + 1, 2 * at + 2)
        undone += positions if is_undone else ()
        session.broken += not request
        try:
            _request(sink, late, request, time, positions)
        except MALFORMED as error:
            sink.skip_record(error)
    sink.abandon(undone)


def _in_order(requests: list[object], removed: list[tuple[int, Json]]) -> list[tuple[Json, bool]]:
    """Each request with whether it was undone. One that was only written again is not."""
    active = list(map(fields_of, requests))
    ids = {text_of(request.get("requestId")) for request in active}
    gone = {text_of(request.get("requestId")): (place, request) for place, request in removed}
    placed = [(place, request, True) for key, (place, request) in gone.items() if key not in ids]
    placed += [(place, request, False) for place, request in enumerate(active)]
    return [(request, is_undone) for _, request, is_undone in sorted(placed, key=lambda entry: entry[0])]


def _request(sink: Sink, late: LateRecords, request: Json, time: str, positions: tuple[int, int]) -> None:
    ref = {"requestId": text_of(request.get("requestId"))}
    sink.record(positions[0], time, ref)
    message = request.get("message")
    is_from_button = bool(request.get("confirmation") or request.get("isSystemInitiated"))
    prompt = text_of(message) or text_of(fields_of(message).get("text"))
    notice = _NOTICE.match(prompt)
    sink.say(USER, prompt, injected=is_from_button or bool(notice))
    if notice and notice[2]:
        late.ended(notice[1], prompt.partition("\nTerminal output:\n")[2], int(notice[2]))
    sink.record(positions[1], from_stored(fields_of(request.get("modelState")).get("completedAt")) or time, ref)
    result = fields_of(request.get("result"))
    metadata = fields_of(result.get("metadata"))
    shown = list(map(fields_of, items_of(request.get("response"))))
    if rounds := items_of(metadata.get("toolCallRounds")):
        _tell_rounds(sink, late, list(map(fields_of, rounds)), fields_of(metadata.get("toolCallResults")), shown)
    else:
        _tell_shown(sink, shown)
    sink.say(ASSISTANT, text_of(fields_of(result.get("errorDetails")).get("message")), injected=True)
    model = text_of(metadata.get("resolvedModel") or request.get("modelId")).removeprefix("copilot/")
    sink.note_model(model)
    tell_tokens(sink, request, model)


def _tell_rounds(sink: Sink, late: LateRecords, rounds: list[Json], results: Json, shown: list[Json]) -> None:
    """The model's side has each call's arguments and result. The panel has a command's exit status."""
    statuses: dict[str, list[int | None]] = {}
    for part in shown:
        if not part.get("subAgentInvocationId"):
            terminal = fields_of(part.get("toolSpecificData"))
            statuses.setdefault(command_in(terminal), []).append(status_in(terminal))
    calls = []
    for turn in rounds:
        sink.think(joined_texts([fields_of(turn.get("thinking")).get("text")]))
        sink.say(ASSISTANT, text_of(turn.get("response")))
        for call in map(fields_of, items_of(turn.get("toolCalls"))):
            calls.append(call)
            _tell_call(sink, late, call, results, statuses)
    if sink.detailed and any(fields_of(part.get("toolSpecificData")).get("kind") == "subagent" for part in shown):
        tell_subagents_work(sink, calls, shown)


def _tell_call(sink: Sink, late: LateRecords, call: Json, results: Json, statuses: dict[str, list[int | None]]) -> None:
    call_id = text_of(call.get("id"))
    name = text_of(call.get("name"))
    arguments = parsed_if_json(call.get("arguments"))
    late.call(call_id, name, arguments)
    if name == "task_complete":
        sink.say(ASSISTANT, text_of(fields_of(arguments).get("summary")), note=IN_TOOL)
    output = _rendered(fields_of(results.get(call_id)).get("content"))
    if call_id in results:
        sink.result(call_id, output, output.startswith(_FAILURES))
    if name in ("vscode_askQuestions", "ask_questions"):
        answers = map(fields_of, fields_of(fields_of(parsed_if_json(output)).get("answers")).values())
        say_answers(sink, (it.get(key) for it in answers for key in ("selected", "freeText")))
    if not (command := text_of(fields_of(arguments).get("command"))):
        return
    status = statuses[command].pop(0) if statuses.get(command) else None
    if status is None and (stated := _EXITED.search(output[-100:])):
        status = int(stated[1])
    if status is not None:
        sink.exited(call_id, status)
    elif terminal := _GOES_ON.match(output):
        late.started(call_id, terminal[1])


def _rendered(content: object) -> str:
    """A result is text, or the tree from which the prompt was rendered."""
    pieces: list[str] = []
    pending = [content]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending.extend(reversed(node))
        elif isinstance(node, str):
            pieces.append(node)
        elif isinstance(node, dict):
            if node.get("lineBreakBefore") and pieces and not pieces[-1].endswith("\n"):
                pieces.append("\n")
            pending.extend(node.get(key) for key in ("children", "node", "value", "text"))
    return "".join(pieces)


def _tell_shown(sink: Sink, parts: list[Json]) -> None:
    """What the panel showed, for a reply that used no tools or was stopped."""
    text = ""
    for part in parts:
        kind = part.get("kind")
        if kind in (None, "markdownContent", "markdownVuln"):
            text += text_of(fields_of(part.get("content") or part).get("value"))
        elif kind == "inlineReference":
            target = fields_of(part.get("inlineReference"))
            path = path_of(target.get("uri") or target).replace("\\", "/")
            text += f"`{text_of(part.get('name') or target.get('name')) or path.rpartition('/')[2]}`"
        elif kind == "thinking":
            sink.think(joined_texts([part.get("value")]))
        elif kind in ("toolInvocationSerialized", "textEditGroup"):
            sink.say(ASSISTANT, text.strip())
            text = ""
            _tell_action(sink, part)
    sink.say(ASSISTANT, text.strip())


def _tell_action(sink: Sink, part: Json) -> None:
    if part["kind"] == "textEditGroup":
        arguments = edit_arguments(part)
        path = arguments["filePath"]
        sink.call(path, "edit", arguments)
        sink.result(path, "")
        return
    call_id = text_of(part.get("toolCallId"))
    terminal = fields_of(part.get("toolSpecificData"))
    message = part.get("pastTenseMessage") or part.get("invocationMessage")
    described = {"description": text_of(message) or text_of(fields_of(message).get("value"))}
    command = command_in(terminal)
    sink.call(call_id, text_of(part.get("toolId")), {"command": command} if command else described)
    if (status := status_in(terminal)) is not None:
        sink.result(call_id, output_in(terminal))
        sink.exited(call_id, status)
