"""Where OpenClaw's events differ from Pi's."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from dejavu._base.model import ASSISTANT, IN_TOOL, USER, Json
from dejavu._sources.agents.pi.reader import MESSAGE_FIELDS, RECORD_FIELDS, PiReader
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import fields_of, items_of, joined_texts, output_text, text_of
from dejavu._sources.decoding import Shape, parsed_if_json
from dejavu._sources.sink import Sink
from dejavu._sources.tree import PREVIOUS

_ACKNOWLEDGEMENT = "gateway-injected"
_MIRROR = "delivery-mirror"
_SILENT_REPLIES = ("NO_REPLY", "HEARTBEAT_OK")
_NOT_TYPED = ("inter_session", "internal_system")
#: What stands for the prompt of a turn that nobody asked for.
_WAKE_UP = re.compile(
    r"\[OpenClaw (?:heartbeat poll|exec completion|cron wake|session (?:event|new|reset))\]"
    r"|Continue the OpenClaw runtime event\.\Z|\[System\] Your previous (?:reply|turn) was "
)
_UNFINISHED = ("running", "approval-pending")
_TARGET_KEYS = ("target", "targets")
_NESTED_CALL = "openclaw.nested-tool.v1"
_CONTEXT = re.compile(r"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)\s*", re.S)
_CHAT_HEADERS = re.compile(
    r"(?:\s*(?:Conversation info|Sender|[^\n]{1,60}\(untrusted)[^\n]{0,60}:[^\n]{0,40}\n```json\n.*?\n```)+\s*", re.S
)


class OpenClawReader(PiReader):
    shape = Shape(
        {**RECORD_FIELDS, "targetId": None, "message": {**MESSAGE_FIELDS, "model": None, "provenance": {"kind": None}}},
        speech_signs=(b'"answered"', b'"send"'),
    )

    def __init__(self, sink: Sink, state: Any = None, session_of_key: Callable[[str], str] | None = None) -> None:
        super().__init__(sink, state)
        self._session_of_key = session_of_key
        #: A prompt that starts with `/`, with its position and time. Only the next message shows if it was a command.
        self._held: tuple[Any, int, str] | None = None

    def finish(self) -> Any:
        undecided = self._held is not None
        self._release(False)
        window = super().finish()
        return None if undecided else window

    def link(self, record: Json, line: int) -> bool:
        kind = record.get("type")
        if kind in ("leaf", "reset"):  # A reset starts the model afresh, but what came before was still said.
            parent = record.get("targetId") if kind == "leaf" else record.get("parentId") or PREVIOUS
            return self.tree.add(record.get("id") or line, parent, line)
        return super().link(record, line)

    def other(self, record: Json, kind: object) -> None:
        if kind in ("compaction", "branch_summary"):
            self._release(False)
        super().other(record, kind)

    def message(self, record: Json, message: Json) -> None:
        role = message.get("role")
        content = message.get("content")
        model = message.get("model")
        self._release(model == _ACKNOWLEDGEMENT)
        is_relayed = fields_of(message.get("provenance")).get("kind") in _NOT_TYPED
        if message.get("customType") == _NESTED_CALL:
            self._nested_call(fields_of(message.get("details")))
        elif role == USER and (is_relayed or _WAKE_UP.match(output_text(content))):
            self.content(USER, content, injected=True)
        elif role == USER and self.unwrap(output_text(content))[1].startswith("/"):
            self._held = content, self.sink.position, self.sink.timestamp
        elif role == ASSISTANT and model in (_ACKNOWLEDGEMENT, _MIRROR):
            self.content(ASSISTANT, content, injected=True)
        else:
            super().message(record, message)

    def _nested_call(self, call: Json) -> None:
        """One that a script or the tool search made. It is stored as it ends, apart from the call that made it."""
        owner = text_of(call.get("parentToolCallId"))
        if not (owner and self.sink.detailed):
            return
        call_id = f"{owner}/{call.get('toolCallId')}"
        tool = text_of(call.get("toolName"))
        result = fields_of(call.get("result"))
        details = fields_of(result.get("details"))
        output = output_text(result.get("content"))
        self.late.note(call_id, tool, call.get("input"), owner)
        code = details.get("exitCode")
        if tool == "process" or details.get("status") in _UNFINISHED:
            self.outcome(call_id, tool, output, details)
        elif isinstance(code, int):
            self.late.settled(call_id, output, code)
        elif call.get("isError") or details.get("status") == "failed":
            self.late.settled(call_id, output, None)
        elif tool != "exec" and not _changed_nothing(tool, details):  # A long result loses its exit code.
            self.late.settled(call_id, output, 0, text_of(details.get("patch")))

    def content(self, role: str, content: Any, injected: bool = False) -> None:
        if role == ASSISTANT and not injected:
            blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
            texts = [text_of(block.get("text")).strip() for block in map(fields_of, blocks)]
            injected = "".join(texts) in _SILENT_REPLIES
        super().content(role, content, injected)
        for at, block in enumerate(map(fields_of, items_of(content))):
            if block.get("name") == "message":
                self.sink.say(ASSISTANT, _reply_in(fields_of(block.get("arguments"))), at, note=IN_TOOL)

    def answers(self, tool: object, details: Json) -> str:
        if tool != "ask_user" or details.get("status") != "answered":
            return ""
        by_question = fields_of(fields_of(details.get("answers")).get("answers"))
        return joined_texts(", ".join(map(text_of, items_of(chosen))) for chosen in by_question.values())

    def _release(self, was_command: bool) -> None:
        if self._held is None:
            return
        sink = self.sink
        (content, position, timestamp) = self._held
        current = (sink.position, sink.timestamp)
        self._held = None
        sink.record(position, timestamp)
        try:
            self.content(USER, content, was_command)
        except MALFORMED as error:
            sink.skip_record(error)
        sink.record(*current)

    def unwrap(self, text: str) -> tuple[str, str]:
        if text.startswith("[Subagent Context]"):
            wrapper, _, rest = text.partition("\n[Subagent Task]\n")
            task, closed, _ = rest.rpartition("\n\nBegin.")
            return wrapper, (task if closed else rest).strip()
        added = ""
        if "<<<BEGIN_" in text:
            added = "".join(_CONTEXT.findall(text))
            text = _CONTEXT.sub("", text).strip()
        if headers := _CHAT_HEADERS.match(text):
            added = added + headers[0]
            text = text[headers.end() :]
        wrapper, typed = super().unwrap(text)
        return added + wrapper, typed

    def result(self, message: Json) -> None:
        super().result(message)
        if self._session_of_key and self.sink.detailed and message.get("toolName") == "sessions_spawn":
            details = fields_of(message.get("details") or parsed_if_json(output_text(message.get("content"))))
            if child := self._session_of_key(text_of(details.get("childSessionKey"))):
                self.sink.spawned(text_of(message.get("toolCallId")), child)

    def outcome(self, call_id: str, tool: str, output: str, details: Json) -> None:
        status = details.get("status")
        process = text_of(details.get("sessionId"))
        code = details.get("exitCode")
        if tool == "exec" and status in _UNFINISHED:
            self.late.started(call_id, process)
        elif tool == "exec" and status == "failed" and not code:  # Timed out, or killed.
            self.sink.exited(call_id, None)
        elif tool == "process" and status in ("completed", "failed") and isinstance(code, int):
            self.late.ended(process, text_of(details.get("aggregated")) or output, code)
        elif _changed_nothing(tool, details):
            self.sink.edited(call_id, [])


def _reply_in(arguments: Json) -> str:
    """A message without a target goes to the conversation that the turn came from."""
    is_reply = arguments.get("action") == "send" and not any(map(arguments.get, _TARGET_KEYS))
    return text_of(arguments.get("message")) if is_reply else ""


def _changed_nothing(tool: str, details: Json) -> bool:
    """To write what a file already holds is no error."""
    if tool == "apply_patch":
        files = fields_of(details.get("summary"))
        return bool(files) and not any(files.values())
    return tool in ("edit", "write") and details.get("changed") is False
