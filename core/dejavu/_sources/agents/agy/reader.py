"""agy's steps. They are logged as they finish, so the whole log is sorted before any is told."""

from __future__ import annotations

import re
from typing import Any

from dejavu._base.model import ASSISTANT, COMPACTION, IN_TOOL, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.agy.labels import folder_of_first_prompt
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import between, count_of, fields_of, items_of, output_text, say_prompt, text_of
from dejavu._sources.decoding import Shape, parsed_if_json
from dejavu._sources.late_records import LateRecords
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink

_TIMES = re.compile(r"\A(?:\s*+(?:Created|Completed) At: .*\n?)*")
_EXIT = re.compile(r"\s*(?:The command failed with exit code:|(?:The c|C)ommand exited with code) (-?\d{1,9})")
_STARTED = re.compile(r"\s*Tool is running as a background task with task id: (\S+)")
_FINISHED = re.compile(r'content=Task id "([^"\n]+)" finished with result:')
_CHILD = re.compile(r'"conversationId":\s*"([^"]+)"')
_METADATA = re.compile(r"<(ADDITIONAL_METADATA|USER_SETTINGS_CHANGE)>.*?(?:</\1>|\Z)", re.DOTALL)
_ANSWER = re.compile(r"^A\d{1,3}: ", re.MULTILINE)
_NO_ANSWER = "User Skipped"
_RELAYED = re.compile(r"\[Message\] .*? content=(.*?)\s*(?:</SYSTEM_MESSAGE>|\Z)", re.DOTALL)


class AgyReader(LineReader):
    shape = Shape(
        dict.fromkeys(
            (
                "step_index",
                "source",
                "type",
                "status",
                "created_at",
                "content",
                "thinking",
                "tool_calls",
                "error",
                "model",
            )
        )
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        #: By (step index, 0), where the last line wins; a step without an index stays behind the line before it.
        self._steps: dict[tuple[int, int], tuple[int, Json]] = {}
        self._index = -1
        #: The id and name of each call of the latest reply that has no result yet.
        self._waiting: list[tuple[str, str]] = []
        self._begun = False
        self._late = LateRecords(sink)

    def feed(self, record: Json, line: int) -> None:
        index = record.get("step_index")
        if isinstance(record.get("type"), str) and (index is not None or "source" in record):
            self.recognised = True
            self._index = index if isinstance(index, int) else self._index
            self._steps[self._index, 0 if isinstance(index, int) else line] = line, record

    def finish(self) -> Any:
        for position, key in enumerate(sorted(self._steps), 1):
            line, step = self._steps.pop(key)
            self.sink.record(position, from_stored(step.get("created_at")), {"line": line})
            try:
                self._step(step, line)
            except MALFORMED as error:
                self.sink.skip_record(error)
        return None

    def _step(self, step: Json, line: int) -> None:
        sink = self.sink
        kind = step["type"]
        text = output_text(step.get("content"))
        if kind == "USER_INPUT":
            if step.get("source") in ("USER_EXPLICIT", None):
                if not self._begun:
                    self.session.cwd = folder_of_first_prompt(self.session.store, _typed(text), sink.timestamp)
                self._waiting = []
                self._begun = True
                say_prompt(sink, _typed(text))
        elif kind == "PLANNER_RESPONSE":
            self._reply(step, text, line)
        elif kind == "CHECKPOINT":
            if not text.lstrip().startswith("{{ CHECKPOINT 0 }}"):
                sink.say(USER, text, injected=True, note=COMPACTION)
        elif kind == "SYSTEM_MESSAGE":
            if not self._begun and (task := _RELAYED.search(text)):  # How newer builds brief a subagent.
                self._begun = True
                say_prompt(sink, task[1])
            else:  # Such as a background command's output.
                sink.hidden = True
                sink.result("", text)
                if sink.detailed and (task := _FINISHED.search(text)) and (status := _EXIT.match(text, task.end())):
                    self._late.ended(task[1], text[task.end() :].partition("</SYSTEM_MESSAGE>")[0], int(status[1]))
        elif step.get("source") == "MODEL" or (kind == "ERROR_MESSAGE" and self._waiting):
            self._result(step, text)

    def _reply(self, step: Json, text: str, line: int) -> None:
        sink = self.sink
        self._waiting = []
        self._begun = True
        sink.note_model(step.get("model"))
        sink.think(text_of(step.get("thinking")))
        sink.say(ASSISTANT, text)
        for at, call in enumerate(map(fields_of, items_of(step.get("tool_calls")))):
            self._waiting.append((f"{line}:{at}", text_of(call.get("name"))))
            arguments = _arguments(call.get("args"))
            self._late.call(*self._waiting[-1], arguments)
            if call.get("name") == "notify_user":
                sink.say(ASSISTANT, text_of(fields_of(arguments).get("Message")), note=IN_TOOL)
        fresh, output, cached = (count_of(step.get(f"{kind}_tokens")) for kind in ("input", "output", "cache_read"))
        if fresh or output or cached:
            sink.usage(f"{sink.timestamp}:{fresh}:{output}", text_of(step.get("model")), fresh, output, cached, 0)

    def _result(self, step: Json, text: str) -> None:
        sink = self.sink
        error = output_text(step.get("error"))
        call_id, name = self._waiting.pop(0) if self._waiting else ("", "")
        text = _TIMES.sub("", text, 1) if text.startswith(("Created At", "Completed At")) else text
        failed = bool(error) or step.get("status") == "ERROR" or step["type"] == "ERROR_MESSAGE"
        sink.result(call_id, text if error in text else f"{text}\n{error}".lstrip(), failed, name)
        if name == "ask_question" and not failed:
            answers = (answer.strip() for answer in _ANSWER.split(text)[1:])
            sink.say(USER, "\n".join(answer for answer in answers if answer != _NO_ANSWER), note=IN_TOOL)
        if status := _EXIT.match(text):
            sink.exited(call_id, int(status[1]))
        elif (task := _STARTED.match(text)) or step.get("status") == "RUNNING":
            self._late.started(call_id, task[1] if task else call_id)
        elif sink.detailed and not failed and step["type"] != "RUN_COMMAND" and not step.get("truncated_fields"):
            self._late.edited(call_id, between(text, "[diff_block_start]\n", "[diff_block_end]"))
        if name == "invoke_subagent" and (child := _CHILD.search(text)):
            sink.spawned(call_id, child[1])


def _typed(text: str) -> str:
    _, opened, rest = text.partition("<USER_REQUEST>")
    request, closed, _ = rest.rpartition("</USER_REQUEST>")
    return (request if closed else _METADATA.sub("", rest if opened else text)).strip()


def _arguments(arguments: object) -> object:
    """Some logs hold every value as JSON text, which may have been cut short."""
    arguments = parsed_if_json(arguments)
    if not isinstance(arguments, dict) or not all(isinstance(value, str) for value in arguments.values()):
        return arguments
    decoded = {key: parsed_if_json(value) for key, value in arguments.items()}
    is_encoded = all(decoded[key] != value or value.startswith(('"', "[", "{")) for key, value in arguments.items())
    return decoded if is_encoded else arguments
