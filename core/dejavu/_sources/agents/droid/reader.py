"""Droid's records, in file order: a rewind starts a new file, so there are no branches."""

from __future__ import annotations

from typing import Any

from dejavu._base.model import ASSISTANT, IN_TOOL, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.droid.neighbours import report_subagents, report_usage
from dejavu._sources.content import (
    IMAGE,
    between,
    fields_of,
    is_injected,
    number_after,
    output_text,
    say_summary,
    say_unwrapped,
    split_leading,
    text_of,
)
from dejavu._sources.decoding import Shape, parsed_if_json
from dejavu._sources.late_records import LateRecords
from dejavu._sources.lines import LineReader
from dejavu._sources.questions import say_answers
from dejavu._sources.sink import Sink

_VISIBILITY = dict.fromkeys(("visibility", "hiddenFromUserViews", "isUserVisible"))
_HEADER = dict.fromkeys(("id", "title", "sessionTitle", "cwd", "parent", "callingSessionId"))
_BLOCK = dict.fromkeys(("type", "text", "thinking", "name", "input", "content", "is_error"))
_NOTICES = (("<system-reminder>", "</system-reminder>"), ("<system-notification>", "</system-notification>"))
_OPENINGS, _CLOSINGS = zip(*_NOTICES, strict=True)
_TASK = ("---BEGIN TASK FROM PARENT AGENT---", "---END TASK FROM PARENT AGENT---")


class DroidReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(("type", "timestamp", "summaryText", "removedCount")),
            **_HEADER,
            **_VISIBILITY,
            "message": {"role": None, "content": _BLOCK, **_VISIBILITY},
        }
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        self._delegated = self._is_fork = False
        self._late = LateRecords(sink)

    def feed(self, record: Json, line: int) -> None:
        kind = record.get("type")
        sink = self.sink
        if kind == "message":
            self.recognised = True
            sink.record(line, from_stored(record.get("timestamp")))
            self._message(record["message"], _is_shown(record) and _is_shown(record["message"]))
        elif kind == "session_start":
            self.recognised = True
            self._header(record)
        elif kind == "compaction_state":
            sink.record(line, from_stored(record.get("timestamp")), {})
            removed = record.get("removedCount")
            say_summary(sink, text_of(record.get("summaryText")), removed if isinstance(removed, int) else 0)

    def finish(self) -> Any:
        if self.sink.detailed:
            report_usage(self.sink, self._is_fork)
            if self._delegated:
                report_subagents(self.sink)
        return True

    def _header(self, record: Json) -> None:
        session = self.session
        session.id = session.id or text_of(record.get("id"))
        session.cwd = session.cwd or text_of(record.get("cwd"))
        title = text_of(record.get("sessionTitle") or record.get("title"))
        session.title = "" if title == "New Session" or is_injected(title) else title
        session.origin = text_of(record.get("parent"))
        self._is_fork = "forkedAtMessageId" in record
        if caller := text_of(record.get("callingSessionId")):
            session.subagent = True
            session.parent = caller

    def _message(self, message: Json, shown: bool) -> None:
        sink = self.sink
        role = message.get("role")
        content = message.get("content")
        if role not in (USER, ASSISTANT):
            return
        blocks = [(None, {"type": "text", "text": content})] if isinstance(content, str) else enumerate(content or ())
        for at, block in blocks:
            kind = fields_of(block).get("type")
            if kind == "tool_use":
                self._delegated = self._delegated or block.get("name") == "Task"
                self._late.call(text_of(block.get("id")), text_of(block.get("name")), block.get("input"), at)
                if block.get("name") == "Script":  # Each call that it makes is stored as one of its own.
                    sink.edited(text_of(block.get("id")), [])
                elif block.get("name") == "ExitSpecMode":
                    sink.say(ASSISTANT, text_of(fields_of(block.get("input")).get("plan")), at, note=IN_TOOL)
            elif kind == "tool_result":
                self._result(block, at)
            elif not shown:
                continue
            elif kind == "text" and role == ASSISTANT:
                sink.say(role, text_of(block.get("text")), at)
            elif kind == "text":
                self._user_text(text_of(block.get("text")), at, message.get("visibility") == "user_only")
            elif kind == "thinking":
                sink.think(text_of(block.get("thinking")), at)
            elif kind == "image":
                sink.attachment(role, IMAGE, at)

    def _user_text(self, text: str, block: int | None, is_notice: bool) -> None:
        sink = self.sink
        if text.lstrip().startswith(_OPENINGS):
            text = split_leading(text, _NOTICES)[1]
            if text.lstrip().startswith(_OPENINGS) or text.rstrip().endswith(_CLOSINGS):
                return
        if text.startswith("{") and (run := fields_of(parsed_if_json(text))).get("type") == "bash_result":
            was_hidden = sink.hidden
            sink.hidden = True  # The user's own `!command` is no call of the model.
            sink.call("", "Execute", text_of(run.get("command")))
            sink.result("", "\n".join(filter(None, (text_of(run.get(key)) for key in ("stdout", "stderr", "output")))))
            sink.hidden = was_hidden
        elif text.startswith("# Task Tool Invocation") and (task := between(text, *_TASK).strip()):
            say_unwrapped(sink, text.partition(_TASK[0])[0], task, block)
        elif is_notice or is_injected(text) or _is_attached_file(text):
            sink.aside(USER, text)
        else:
            sink.say(USER, text, block)

    def _result(self, block: Json, at: int | None) -> None:
        sink = self.sink
        call_id = text_of(block.get("tool_use_id"))
        output = output_text(block.get("content"))
        failed = bool(block.get("is_error"))
        sink.result(call_id, output, failed, block=at)
        if output.startswith("1. [question] ") and not failed:
            answers = (part.partition("\n[answer] ")[2] for part in output.split(". [question] ")[1:])
            say_answers(sink, map(_without_number, answers), at)
        if sink.detailed:
            if output.startswith("Background process started ("):  # Its end is never recorded.
                sink.backgrounded(call_id)
            elif not failed and output.startswith("{"):
                from dejavu._sources.agents.droid.made import tell_edits

                tell_edits(sink, self._late, call_id, output)
            code = number_after(output[:60], "Command failed (exit code: ") if failed else None
            last_line = output.rstrip().rpartition("\n")[2]
            if code is None and last_line.startswith("[Process"):
                code = number_after(last_line.rstrip("]"), "[Process exited with code ")
            if code is not None:
                sink.exited(call_id, code)


def _is_attached_file(text: str) -> bool:
    heading = text[:2000].partition("\n")[0]
    return heading.startswith("Contents of ") and " (lines " in heading and heading.endswith("):")


def _without_number(answer: str) -> str:
    """Each answer but the last runs up to the next question's number."""
    words, gap, number = answer.rpartition("\n\n")
    return words if gap and number.isdecimal() else answer


def _is_shown(fields: Json) -> bool:
    for_model = fields.get("visibility") == "llm_only"
    return not (for_model or fields.get("hiddenFromUserViews") or fields.get("isUserVisible") is False)
