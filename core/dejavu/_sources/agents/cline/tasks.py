"""A task of Cline's older extension. Its messages are as the model got them, and most tools are tags in the text."""

from __future__ import annotations

import os
import re

from dejavu._base.errors import UnreadableError
from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.cline.notes import TaskNotes, tell_tokens
from dejavu._sources.agents.cline.reader import tell_call
from dejavu._sources.content import (
    IMAGE,
    between,
    content_blocks,
    fields_of,
    joined_texts,
    number_after,
    output_text,
    text_of,
)
from dejavu._sources.documents import load_document
from dejavu._sources.sink import Sink

TAGS = (
    "thinking|execute_command|read_file|write_to_file|replace_in_file|apply_patch|search_files|list_files"
    "|list_code_definition_names|browser_action|use_mcp_tool|access_mcp_resource|ask_followup_question|new_task"
    "|attempt_completion|plan_mode_respond|web_fetch|web_search|use_skill|condense|summarize_task"
)
_PARAMETER = re.compile(r"<(\w{1,40})>")
_RESULT = re.compile(r"\[\w{1,40}(?: [^\n]{0,2000})?\] Result:\n?")
_TYPED_TAGS = ("task", "feedback", "answer", "user_message")
_FOLDER = re.compile(r"^# Current Work(?:ing|space) Directory \((.{1,1000})\) Files", re.M)
_GOES_ON = ("Command is still running", "Command is running in the background")


def read_task(sink: Sink, kind: type[TaskReader] | None = None) -> None:
    session = sink.session
    folder = os.path.dirname(session.locator)
    name = os.path.basename(folder)
    reader = (kind or TaskReader)(sink)
    session.id = reader.id_of(name)
    messages = load_document(session)
    if not isinstance(messages, list):
        raise UnreadableError("unknown layout: it is no list of messages")
    notes = TaskNotes(folder)
    time = from_stored(int(name) if name.isdecimal() else os.path.getmtime(session.locator))
    for position, message in enumerate(map(fields_of, messages), 1):
        request = notes.requests.get(position - 1, {})
        time = from_stored(message.get("ts") or request.get("ts")) or time
        sink.record(position, time, {"message": position - 1})
        session.broken += not message
        model = reader.model_in(message) or notes.model_of(request)
        sink.note_model(model)
        tell_tokens(sink, str(position), model, request, reader.input_holds_cache)
        reader.tell(message)
    for at, note in enumerate(notes.sums):
        sink.record(sink.position, from_stored(note.get("ts")) or time)
        # Which of several models a total belongs to is not recorded.
        tell_tokens(sink, f"sum {at}", session.models[0] if len(session.models) == 1 else "", note)


class TaskReader:
    """An extension that derives from Cline's has a subclass."""

    opening = re.compile(f"<({TAGS})>")
    #: How the result of a call that failed or was refused starts.
    refusals: tuple[str, ...] = ("The user denied this operation", "The tool execution failed", "Skipping tool ")
    input_holds_cache = False

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        #: The calls that were written as tags and have no result yet.
        self._waiting: list[str] = []

    def id_of(self, folder_name: str) -> str:
        return folder_name

    def model_in(self, message: Json) -> str:
        return text_of(fields_of(message.get("modelInfo")).get("modelId"))

    def call(self, call_id: str, name: str, arguments: object) -> None:
        tell_call(self._sink, call_id, name, arguments)

    def exit_code_in(self, output: str) -> int | None:
        return number_after(output[:80].partition("\n")[0], "exit code ") if output.startswith("Command ") else None

    def tell(self, message: Json) -> None:
        sink = self._sink
        is_reply = message.get("role") == ASSISTANT
        if is_reply:
            self._waiting = []
        heading = ""
        for block in content_blocks(message.get("content")):
            kind = block.get("type")
            text = heading + text_of(block.get("text"))
            heading = ""
            if kind == "text" and is_reply:
                self._reply(text)
            elif kind == "text" and _RESULT.fullmatch(text):  # Older releases give the output a block of its own.
                heading = text
            elif kind == "text":
                self._user_text(text)
            elif kind == "thinking":
                sink.think(text_of(block.get("thinking")))
            elif kind == "tool_use":
                self.call(text_of(block.get("id")), text_of(block.get("name")), block.get("input"))
            elif kind == "tool_result":
                self._result(text_of(block.get("tool_use_id")), output_text(block.get("content")))
            elif kind == "image":
                sink.attachment(USER, IMAGE)

    def _reply(self, text: str) -> None:
        sink = self._sink
        start = 0
        while opening := self.opening.search(text, start):
            sink.say(ASSISTANT, text[start : opening.start()].strip())
            body, start = _element(text, opening)
            if opening[1] == "thinking":
                sink.think(body.strip())
            else:
                self._waiting.append(f"{sink.position}.{len(self._waiting)}")
                self.call(self._waiting[-1], opening[1], _parameters(body))
        sink.say(ASSISTANT, text[start:].strip())

    def _user_text(self, text: str) -> None:
        session = self._sink.session
        if not session.cwd and (folder := _FOLDER.search(text)):
            session.cwd = _primary_root(text, folder[1])
        if _RESULT.match(text):
            self._result(self._waiting.pop(0) if self._waiting else "", text)
        elif typed := _typed(text):
            self._sink.say(USER, typed)
        else:
            self._sink.aside(USER, text)

    def _result(self, call_id: str, text: str) -> None:
        heading = _RESULT.match(text)
        output = text[heading.end() :] if heading else text
        self._sink.result(call_id, output, output.startswith(self.refusals))
        if output.startswith(_GOES_ON):
            self._sink.backgrounded(call_id)
        elif code := self.exit_code_in(output):
            self._sink.exited(call_id, code)
        if output.startswith(("The user ", "<answer>", "<user_message>")) or "user provided feedback" in output[:200]:
            self._sink.say(USER, _typed(output))


def _primary_root(details: str, folder: str) -> str:
    """With several folders the heading has only a name, and the paths are listed above it."""
    if not folder.startswith("Primary: "):
        return folder
    roots = details.partition("\n# Workspace Roots")[2]
    line = roots.partition(f"\n- {folder.removeprefix('Primary: ')}: ")[2].partition("\n")[0]
    return re.sub(r" \((?:git|mercurial|none)\)$", "", line.rstrip())


def _element(text: str, opening: re.Match[str]) -> tuple[str, int]:
    """What a tag holds, and where it ends. A reply that was cut short leaves it open."""
    closing = f"</{opening[1]}>"
    end = text.find(closing, opening.end())
    return (text[opening.end() : end], end + len(closing)) if end >= 0 else (text[opening.end() :], len(text))


def _parameters(body: str) -> Json:
    parameters = {}
    start = 0
    while opening := _PARAMETER.search(body, start):
        value, start = _element(body, opening)
        parameters[opening[1]] = value.strip("\n")
    return parameters


def _typed(text: str) -> str:
    """What follows the tags, such as an attached file's text, may hold tags of its own."""
    head = text.partition("<file_content")[0].partition("<environment_details>")[0]
    return joined_texts(between(head, f"<{tag}>", f"</{tag}>").strip() for tag in _TYPED_TAGS)
