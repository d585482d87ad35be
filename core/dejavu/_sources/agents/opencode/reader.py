"""OpenCode's messages and their parts, wherever they were stored."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.model import ASSISTANT, COMPACTION, USER, Json
from dejavu._base.paths import is_within
from dejavu._base.times import from_epoch_ms
from dejavu._sources.agents.opencode import speech
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import count_of, fields_of, items_of, output_text, say_prompt, say_unwrapped, text_of
from dejavu._sources.decoding import Shape
from dejavu._sources.late_records import LateRecords
from dejavu._sources.sink import Sink

#: A row's id and its JSON.
Row = tuple[str, bytes | None]

_PART_FIELDS = {
    **dict.fromkeys(("type", "text", "synthetic", "ignored", "tool", "name", "filename", "command", "prompt")),
    "metadata": {"kilo": None},
    "state": {
        **dict.fromkeys(("status", "input", "error", "output", "content")),
        "metadata": {"answers": None},
    },
}
_PART = Shape(_PART_FIELDS)
_V1_MESSAGE = Shape(dict.fromkeys(("role", "time", "summary", "error", "modelID")))
_V2_MESSAGE = Shape(
    {
        **dict.fromkeys(("time", "text", "summary", "status", "command", "output", "error", "model")),
        "files": {"name": None},
        "content": _PART_FIELDS,
    }
)
_TASK_LEAD_IN = "You are a subagent spawned by another session.\n"
_PLACEHOLDER_TITLES = ("New session - 2", "Child session - 2")
#: `opencode run` has nobody to ask.
_HEADLESS_RULE = {"permission": "question", "pattern": "*", "action": "deny"}


class OpenCodeReader:
    def __init__(
        self, sink: Sink, *, title: object, folder: object, parent: object, revert: object, permission: object
    ) -> None:
        self.sink = sink
        self.session = session = sink.session
        session.title = "" if text_of(title).startswith(_PLACEHOLDER_TITLES) else text_of(title)
        session.cwd = text_of(folder)
        session.parent = text_of(parent)
        session.subagent = bool(session.parent)
        session.automated = not session.subagent and _HEADLESS_RULE in items_of(permission)
        self._reverted = fields_of(revert).get("partID") or fields_of(revert).get("messageID")
        self._late = LateRecords(sink)
        self._position = 0
        self._first_reverted = 0

    def belongs_to(self, repository: object) -> None:
        """OpenCode knows the main working tree of a worktree, also once that is gone. `/` stands for no repository."""
        if text_of(repository) not in ("", "/") and not is_within(self.session.cwd, text_of(repository)):
            self.session.repository = text_of(repository)

    def finish(self) -> None:
        if self._first_reverted:
            self.sink.abandon(range(self._first_reverted, self._position + 1))

    def v1_message(self, row: Row, created: object, parts: Iterable[Row]) -> None:
        sink = self.sink
        message_id = row[0]
        message = self._start(row, created, _V1_MESSAGE)
        role = message.get("role")
        if role not in (USER, ASSISTANT):
            return
        is_summary = message.get("summary") is True  # On a prompt, this key holds diffs.
        steps = []
        for part_id, data in parts:
            if part_id == self._reverted:
                self._advance(part_id, sink.timestamp)
            sink.ref = {"partId": part_id, "messageId": message_id}
            part = self._decode(data, _PART)
            self._part(role, part, is_summary)
            if part.get("type") == "step-finish" and "tokens" in part:
                steps.append(part)
        if role == ASSISTANT:
            sink.ref = {}
            # A message of several requests has only the last one's tokens.
            for step in steps[:-1]:
                self._usage(message | {"tokens": step["tokens"]})
            self._outcome(message | {"tokens": steps[-1]["tokens"]} if len(steps) > 1 else message)

    def v2_message(self, row: Row, kind: object, created: object, parts: list[Row]) -> None:
        sink = self.sink
        message_id = row[0]
        message = self._start(row, created, _V2_MESSAGE)
        sink.ref = ref = {"sessionMessageId": message_id}
        if kind == USER:
            self._prompt(text_of(message.get("text")))
            for file in items_of(message.get("files")):
                sink.attachment(USER, f"[file: {fields_of(file).get('name') or 'attachment'}]")
        elif kind == ASSISTANT:
            content = [self._decode(data, _PART, of_kind) for of_kind, data in parts] or message.get("content")
            items = [{"type": "text", "text": content}] if isinstance(content, str) else items_of(content)
            for at, item in enumerate(items):
                sink.ref = {"sessionMessageId": message_id, "item": at}
                self._part(ASSISTANT, fields_of(item))
            sink.ref = ref
            self._outcome(message)
        elif kind == "synthetic":
            sink.say(USER, text_of(message.get("text")), injected=True)
            self._shell_notice(text_of(message.get("text")), fields_of(message.get("metadata")))
        elif kind == "compaction":
            sink.say(USER, text_of(message.get("summary")), injected=True, note=COMPACTION)
            self._usage(message)
        elif kind == "shell":  # The user's own `!command`: searchable, but no call of the model.
            output = message.get("output")
            sink.hidden = True
            sink.call("", "shell", text_of(message.get("command")))
            sink.result("", text_of(fields_of(output).get("output", output)))

    def _shell_notice(self, text: str, metadata: Json) -> None:
        if metadata.get("source") == "shell" and metadata.get("state") == "completed":
            output = text.partition('">\n')[2].removesuffix("\n</shell>")
            code = metadata.get("exit")
            self._late.ended(text_of(metadata.get("shellID")), output, code if isinstance(code, int) else None)

    def _start(self, row: Row, created: object, shape: Shape) -> Json:
        message = self._decode(row[1], shape)
        self._advance(row[0], from_epoch_ms(created or fields_of(message.get("time")).get("created")))
        return message

    def _advance(self, row_id: str, timestamp: str) -> None:
        self._position += 1
        if row_id == self._reverted:
            self._first_reverted = self._position
        self.sink.record(self._position, timestamp, {})

    def _decode(self, data: bytes | None, shape: Shape, kind: str = "") -> Json:
        data = data or b""
        self.session.size += len(data)
        try:
            value = shape.loads(data, self.sink)
        except MALFORMED:
            value = None
        if not isinstance(value, dict):
            self.session.broken += 1
            return {}
        value.setdefault("type", kind)
        return value

    def _prompt(self, text: str, command: str = "") -> None:
        task = text.removeprefix(_TASK_LEAD_IN) if self.session.subagent else text
        name, arguments = speech.typed_command(task)
        if command or name:
            say_unwrapped(self.sink, text, command or f"/{name} {arguments}".rstrip())
        elif task != text:
            say_unwrapped(self.sink, _TASK_LEAD_IN, task)
        else:
            say_prompt(self.sink, text)

    def _subtask(self, command: str, prompt: str) -> None:
        """A command that runs in a subagent."""
        name, arguments = speech.typed_command(prompt)
        if name:
            say_unwrapped(self.sink, prompt, f"[subtask /{command or name}] {arguments}".rstrip())
        elif command:  # The arguments lie somewhere in a template that we do not know, so all of it is shown.
            self.sink.say(USER, f"[subtask /{command}]")
            self.sink.say(USER, prompt, injected=True)
        else:
            self.sink.say(USER, f"[subtask] {prompt}".rstrip())

    def _part(self, role: str, part: Json, is_summary: bool = False) -> None:
        sink = self.sink
        kind = part.get("type")
        if kind == "tool":
            self._tool(part)
        elif kind == "text":
            text = text_of(part.get("text"))
            injected = bool(part.get("synthetic") or part.get("ignored"))
            if is_summary:
                sink.say(USER, text, injected=True, note=COMPACTION)
            elif role == USER and (not injected or speech.is_typed_goal(part)):
                self._prompt(text, speech.marked_command(part) or speech.chosen_plan(text))
            else:
                sink.say(role, text, injected=injected or text.startswith(speech.GOAL_NOTICE))
        elif kind == "reasoning":
            sink.think(text_of(part.get("text")))
        elif kind == "file":
            sink.attachment(role, f"[file: {part.get('filename') or 'attachment'}]")
        elif kind == "subtask":
            self._subtask(text_of(part.get("command")), text_of(part.get("prompt")))

    def _tool(self, part: Json) -> None:
        sink = self.sink
        state = fields_of(part.get("state"))
        call_id = text_of(part.get("callID") or part.get("id"))
        name = text_of(part.get("tool") or part.get("name"))
        self._late.call(call_id, name, state.get("input"))
        self._result(call_id, name, state)
        if name == "question":
            sink.say(USER, speech.answers(state))
        elif "error" in state:
            sink.say(USER, speech.refusal_feedback(state["error"]))

    def _result(self, call_id: str, name: str, state: Json) -> None:
        sink = self.sink
        status = state.get("status")
        if status == "completed":
            output = output_text(state.get("output") or state.get("content") or "")
            sink.result(call_id, sink.own_output(output), False, name)
        elif status == "error":
            sink.result(call_id, _error_text(state.get("error")) or output_text(state.get("content")), True, name)
        if sink.detailed:
            metadata = fields_of(state.get("metadata"))
            code = metadata.get("exit", "")
            if isinstance(code, int) or (code is None and status == "completed"):  # A killed command has null.
                sink.exited(call_id, code)
            elif "shellID" in metadata and metadata.get("status") == "running":
                self._late.started(call_id, text_of(metadata["shellID"]))
            elif name == "shell" and (metadata.get("timeout") or metadata.get("signal")):
                sink.exited(call_id, None)
            if child := text_of(metadata.get("sessionId") or metadata.get("sessionID")):
                sink.spawned(call_id, child)
            if status == "completed" and ("diff" in metadata or "files" in metadata):
                from dejavu._sources.agents.opencode.made import edits_made, files_recorded

                if edits := edits_made(state.get("input"), metadata):
                    sink.edited(call_id, edits)
                for record in files_recorded(state.get("input"), metadata) if sink.wants_files else ():
                    sink.found(call_id, record)

    def _outcome(self, message: Json) -> None:
        if error := message.get("error"):
            self.sink.say(ASSISTANT, _error_text(error), injected=True)
        self._usage(message)

    def _usage(self, message: Json) -> None:
        model = text_of(message.get("modelID") or fields_of(message.get("model")).get("id"))
        self.sink.note_model(model)
        tokens = message.get("tokens")
        if not (self.sink.detailed and isinstance(tokens, dict)):
            return
        fresh = count_of(tokens.get("input"))
        cache = fields_of(tokens.get("cache"))
        output = count_of(tokens.get("output")) + count_of(tokens.get("reasoning"))
        reply = f"{self.sink.timestamp}:{fresh}:{output}"  # A fork's copy gets a new id, but keeps its time.
        self.sink.usage(reply, model, fresh, output, count_of(cache.get("read")), count_of(cache.get("write")))


def _error_text(error: object) -> str:
    fields = fields_of(error)
    message = fields.get("message") or fields_of(fields.get("data")).get("message") or fields.get("name")
    return text_of(message) or output_text(error)
