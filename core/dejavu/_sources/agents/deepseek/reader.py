"""DeepSeek Harness's log: a header, then events in order. A fork is a new log that starts with a copy."""

from __future__ import annotations

from typing import Any

from dejavu._base.model import ASSISTANT, IN_TOOL, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.deepseek.work import Work
from dejavu._sources.content import (
    content_blocks,
    counts_of,
    fields_of,
    items_of,
    joined_texts,
    output_text,
    say_summary,
    tell_images,
    text_of,
)
from dejavu._sources.decoding import Shape, parsed_if_json
from dejavu._sources.lines import LineReader
from dejavu._sources.questions import OpenQuestions
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import check_version

_NEWEST_VERSION = 4
_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_FOR_SUBAGENT = 'Your parent agent id is "'
_PLAN_FEEDBACK = "Error: The user chose to keep planning; their feedback: "
_GOAL_CONTROLS = ("", "clear", "pause", "resume", "edit")


class DeepSeekReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(("type", "time", "surfaceOp", "version", "id", "cwd", "parentSession", "origin")),
            **dict.fromkeys(("isSeeded", "seedLength")),
            "data": dict.fromkeys(("content", "source", "message", "title", "label", "summary", "cwd", "name", "args")),
        }
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        sink.folder, questions = state or ("", ())
        self._questions = OpenQuestions(questions)
        self._work = Work(sink)

    def feed(self, record: Json, line: int) -> None:
        kind = record.get("type")
        data = fields_of(record.get("data"))
        sink = self.sink
        session = self.session
        if isinstance(record.get("surfaceOp"), dict):
            return  # What the model sees in place of earlier events: a shortened result, or a summary that was told.
        sink.record(line, from_stored(record.get("time")))
        if kind == "session":
            self._header(record)
        elif kind == "user/message":
            self.recognised = True
            self._prompt(data)
        elif kind == "assistant/message":
            self._reply(fields_of(data.get("message")), fields_of(data.get("usage")))
        elif kind == "tool/result":
            self._result(fields_of(data.get("message")), fields_of(data.get("meta")))
        elif kind == "compaction/summary":
            say_summary(sink, output_text(data.get("summary")))
            self._usage(data.get("compactionId"), data.get("model"), fields_of(data.get("usage")))
        elif kind == "session/title" and fields_of(data.get("source")).get("kind") != "fallback":
            session.title = text_of(data.get("title"))
        elif kind == "subagent/descriptor":
            session.title = text_of(data.get("label"))
        elif kind == "working-directory/change" and (folder := text_of(data.get("cwd"))):
            sink.folder = folder
            session.roots += (session.cwd, folder)
        elif kind == "command/run" and data.get("name") == "goal":  # Other commands send their words as a message.
            if (words := text_of(data.get("args")).strip()).lower() not in _GOAL_CONTROLS:
                sink.say(USER, f"/goal {words}")
        elif sink.detailed:
            self._work.note(kind, data, line)

    def finish(self) -> Any:
        self._work.end_jobs()
        return self.sink.folder, self._questions.state

    def _header(self, header: Json) -> None:
        session = self.session
        self.recognised = True
        check_version(session, header.get("version"), _NEWEST_VERSION)
        session.id = text_of(header.get("id")) or session.id
        session.cwd = text_of(header.get("cwd"))
        parent = text_of(header.get("parentSession"))
        if header.get("origin") == "subagent":
            session.subagent = True
            session.parent = parent
        if header.get("isSeeded") or header.get("seedLength"):
            session.origin = parent

    def _prompt(self, message: Json) -> None:
        sink = self.sink
        source = fields_of(message.get("source"))
        blocks = content_blocks(message.get("content"))
        texts = [text_of(block.get("text")) for block in blocks]
        if self.session.subagent and texts[1:] and texts[-1].startswith(_FOR_SUBAGENT):
            sink.aside(USER, texts.pop())
        text = joined_texts(texts)
        if source.get("kind") == USER:
            sink.say(USER, text)
        elif source.get("kind") == "user-question-reply":  # It came after the call had stopped waiting.
            sink.say(USER, _answers_in(text))
        elif source.get("form") in ("instructions", "snapshot", "catalog"):
            sink.aside(USER, text)
        else:
            sink.say(USER, text, injected=True)
            if "tool-jobs" in (source.get("kind"), source.get("plugin")):
                self._work.notified(text)
        tell_images(sink, blocks)

    def _reply(self, message: Json, usage: Json) -> None:
        sink = self.sink
        sink.note_model(model := fields_of(message.get("source")).get("model"))
        for block in content_blocks(message.get("content")):
            kind = block.get("type")
            if kind == "text":
                sink.say(ASSISTANT, text_of(block.get("text")))
            elif kind == "reasoning":
                sink.think(text_of(block.get("text")))
            elif kind == "tool-call":
                call_id, name = text_of(block.get("id")), text_of(block.get("name"))
                arguments = parsed_if_json(block.get("arguments"))
                self._work.call(call_id, name, arguments)
                self._questions.note(call_id, name)
                if name == "exit_plan_mode":
                    sink.say(ASSISTANT, text_of(fields_of(arguments).get("plan")), note=IN_TOOL)
        self._usage(message.get("id"), model, usage)

    def _usage(self, request: object, model: object, usage: Json) -> None:
        if usage:
            self.sink.usage(text_of(request), text_of(model), *counts_of(usage, _TOKENS))

    def _result(self, message: Json, details: Json) -> None:
        # Before version 4, a result is the message's one block.
        result = next((it for it in content_blocks(message.get("content")) if it.get("type") == "tool-result"), message)
        call_id = text_of(result.get("toolCallId"))
        output = output_text(result.get("content"))
        failed = bool(result.get("isError"))
        self._work.result(call_id, output, failed, details)
        if self._questions.close(call_id):
            self.sink.say(USER, _answers_in(output), note=IN_TOOL)
        elif failed and output.startswith(_PLAN_FEEDBACK):
            self.sink.say(USER, output.removeprefix(_PLAN_FEEDBACK), note=IN_TOOL)


def _answers_in(text: str) -> str:
    answers = map(fields_of, items_of(fields_of(parsed_if_json(text)).get("answers")))
    return joined_texts(answer.get(key) for answer in answers for key in ("selected", "custom"))
