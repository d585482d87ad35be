"""Kimi Code's log. It has each message in several forms, of which those that build the model's context are read."""

from __future__ import annotations

from typing import Any

from dejavu._base.model import ASSISTANT, IN_TOOL, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.kimi.state import describe
from dejavu._sources.agents.kimi.work import Work
from dejavu._sources.base import MustRereadError
from dejavu._sources.content import (
    content_blocks,
    fields_of,
    items_of,
    joined_texts,
    output_text,
    say_summary,
    say_unwrapped,
    split_leading,
    tell_images,
    text_of,
)
from dejavu._sources.decoding import Shape, parsed_if_json
from dejavu._sources.lines import LineReader
from dejavu._sources.questions import OpenQuestions, say_answers
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import check_version

#: Its later minor versions only add to it.
_PROTOCOL = 1
_PREAMBLES = (("<git-context>", "</git-context>"), ("<git-context ", "/>"))
_PLAN_HEADINGS = ("## Approved Plan:\n", "## Plan (auto-approved, not user-reviewed):\n")
_PLAN_FEEDBACK = "User rejected the plan. Feedback:\n\n"
_REFUSAL = "the user rejected the approval request. Reason: "
_REFUSAL_ADVICE = " Try a different approach"


class KimiReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(("type", "time", "protocol_version", "model", "modelAlias", "summary", "count")),
            "event": None,
            "message": dict.fromkeys(("role", "content", "origin", "toolCalls", "toolCallId", "isError")),
        }
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        models, questions = state or ({}, ())
        #: The provider's name for each model that was asked, by the user's.
        self._models: dict[str, str] = dict(models)
        self._questions = OpenQuestions(questions)
        #: The lines of the prompts that an undo can take back.
        self._prompts: list[int] = []
        self._work = Work(sink)
        self._forked_from = describe(self.session)

    def feed(self, record: Json, line: int) -> None:
        kind = record.get("type")
        sink = self.sink
        sink.record(line, from_stored(record.get("time")))
        if kind == "context.append_loop_event":
            self.recognised = True
            self._event(fields_of(record.get("event")))
        elif kind == "context.append_message":
            self.recognised = True
            self._message(fields_of(record.get("message")), line)
        elif kind == "metadata":
            self.recognised = True
            major = text_of(record.get("protocol_version")).partition(".")[0]
            check_version(self.session, int(major) if major.isdecimal() else major, _PROTOCOL)
        elif kind == "llm.request":
            self._models[text_of(record.get("modelAlias"))] = text_of(record.get("model"))
        elif kind == "usage.record":
            alias = text_of(record.get("model"))
            sink.note_model(model := self._models.get(alias) or alias)
            self._work.usage(model, record)
        elif kind == "context.apply_compaction":
            summary = record.get("summary")
            say_summary(sink, text_of(summary) or output_text(fields_of(summary).get("content")))
        elif kind == "context.undo":
            self._undo(record["count"], line)
        elif kind == "forked" and self.session.subagent and self._forked_from:
            self.session.origin = f"{self._forked_from}/{self.session.part}"  # A fork gets a copy of each subagent.
        elif sink.detailed:
            self._work.note(record, line)

    def finish(self) -> Any:
        return self._models, self._questions.state

    def _undo(self, count: int, line: int) -> None:
        if self.is_tail:
            raise MustRereadError
        if count > 0 and self._prompts:
            self.sink.abandon(range(self._prompts[-count:][0], line))
            del self._prompts[-count:]

    def _message(self, message: Json, line: int) -> None:
        """Replies and results have this form only where they were migrated, or copied for a subagent."""
        role = message.get("role")
        parts = content_blocks(message.get("content"))
        if role == USER:
            self._prompt(parts, fields_of(message.get("origin")), line)
        elif role == ASSISTANT:
            for part in parts:
                self._part(part)
            for call in map(fields_of, items_of(message.get("toolCalls"))):
                function = fields_of(call.get("function")) or call
                arguments = parsed_if_json(function.get("arguments"))
                self._call(text_of(call.get("id")), text_of(function.get("name")), arguments)
        elif role == "tool":
            self._result(text_of(message.get("toolCallId")), {"output": parts, "isError": message.get("isError")})

    def _prompt(self, parts: list[Json], origin: Json, line: int) -> None:
        sink = self.sink
        kind = origin.get("kind", USER)
        is_command = origin.get("trigger") == "user-slash"
        skills = len(items_of(origin.get("skillActivations")))  # The text of each comes before the user's.
        sink.aside(USER, joined_texts(part.get("text") for part in parts[:skills]))
        text = joined_texts(part.get("text") for part in parts[skills:])
        if (kind == USER or is_command) and not origin.get("inTurn"):
            self._prompts.append(line)
        if kind == USER:
            sink.say(USER, text)
        elif is_command:
            name = text_of(origin.get("skillName") or origin.get("commandName"))
            words = text_of(origin.get("skillArgs") or origin.get("commandArgs"))
            say_unwrapped(sink, text, f"/{name} {words}".strip())
        elif (kind, origin.get("name")) == ("system_trigger", "subagent"):
            say_unwrapped(sink, *split_leading(text, _PREAMBLES))
        elif kind == "injection":
            sink.aside(USER, text)
        else:
            sink.say(USER, text, injected=True)
        tell_images(sink, parts)

    def _event(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "content.part":
            self._part(fields_of(event.get("part")))
        elif kind == "tool.call":
            self._call(text_of(event.get("toolCallId")), text_of(event.get("name")), event.get("args"))
        elif kind == "tool.result":
            self._result(text_of(event.get("toolCallId")), fields_of(event.get("result")))
        elif kind == "step.begin":
            self._work.begin_step(text_of(event.get("uuid")))

    def _part(self, part: Json) -> None:
        if part.get("type") == "think":
            self.sink.think(text_of(part.get("think")))
        elif part.get("type") == "text":
            self.sink.say(ASSISTANT, text_of(part.get("text")))

    def _call(self, call_id: str, name: str, arguments: object) -> None:
        self._work.call(call_id, name, arguments)
        self._questions.note(call_id, name)

    def _result(self, call_id: str, result: Json) -> None:
        sink = self.sink
        own = output_text(result.get("output"))
        failed = bool(result.get("isError"))
        self._work.result(call_id, joined_texts([own, result.get("note")]), failed)
        if self._questions.close(call_id):
            say_answers(sink, fields_of(fields_of(parsed_if_json(own)).get("answers")).values())
        elif own.startswith("Exited plan mode. "):  # The call itself does not have the plan.
            sink.say(ASSISTANT, joined_texts(own.partition(heading)[2] for heading in _PLAN_HEADINGS), note=IN_TOOL)
        elif own.startswith(_PLAN_FEEDBACK):
            sink.say(USER, own.removeprefix(_PLAN_FEEDBACK), note=IN_TOOL)
        elif failed and own.startswith('Tool "'):
            sink.say(USER, own.partition(_REFUSAL)[2].partition(_REFUSAL_ADVICE)[0], note=IN_TOOL)
