"""Qwen Code's records: a tree, whose messages are made of Gemini's parts."""

from __future__ import annotations

from typing import Any

from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.gemini.parts import parts_of, tell_images, tell_result
from dejavu._sources.agents.qwen.subagents import about_subagent, link_subagents
from dejavu._sources.agents.qwen.tokens import Tokens
from dejavu._sources.base import MustRereadError
from dejavu._sources.content import (
    between,
    fields_of,
    items_of,
    number_after,
    say_prompt,
    say_summary,
    text_of,
)
from dejavu._sources.decoding import Shape
from dejavu._sources.late_records import LateRecords
from dejavu._sources.lines import LineReader
from dejavu._sources.sink import Sink
from dejavu._sources.tree import PREVIOUS, Tree

_ATTACHED = "--- Content from referenced files ---"
_HOOK_CONTEXT = "<qwen:user-prompt-submit-context>"
#: The kinds of user record that a timer, a background task or a goal sends.
_UNTYPED = ("notification", "cron", "goal_runtime")
#: Why a goal's state was stored, where the user has just worded its objective.
_GOAL_SET = ("create", "replace", "edit")


class QwenReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(("uuid", "parentUuid", "type", "subtype", "timestamp", "cwd", "gitBranch", "model")),
            "message": None,
            "forkedFrom": None,
            "toolCallResult": {"status": None},
            "systemPayload": {
                **dict.fromkeys(("customTitle", "compressedHistory", "displayText", "cause")),
                "snapshot": {"goal": {"objective": None}},
            },
        }
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        self._tree = Tree(state)
        self._late = LateRecords(sink)
        self._tokens = Tokens(sink)
        #: The line on which the latest record began, and the messages that its lines held.
        self._first_line = 0
        self._fragments: list[object] = []
        self._must_reread = False

    def feed(self, record: Json, line: int) -> None:
        session = self.session
        kind = record.get("type")
        if kind not in (USER, ASSISTANT, "tool_result", "system"):
            return
        self.recognised = True
        is_turn = kind != "system" or record.get("subtype") == "rewind"
        key = record.get("uuid") or line
        if not self._tree.add(key, record.get("parentUuid", PREVIOUS), line, is_turn):
            if key == self._tree.tip and kind == ASSISTANT:
                self._fragment(record, line)
            return
        self._first_line = line
        self._fragments = [record.get("message")]
        if not session.cwd:
            session.cwd = text_of(record.get("cwd"))
            session.branch = text_of(record.get("gitBranch"))
            session.origin = text_of(fields_of(record.get("forkedFrom")).get("sessionId"))
        self.sink.record(line, from_stored(record.get("timestamp")))
        parts = parts_of(fields_of(record.get("message")).get("parts"))
        payload = fields_of(record.get("systemPayload"))
        if kind == USER:
            self._prompt(parts, text_of(payload.get("displayText")), record.get("subtype") in _UNTYPED)
        elif kind == ASSISTANT:
            self._reply(record, parts)
        elif kind == "tool_result":
            self._results(record, parts)
        else:
            self._note(record, payload)

    def finish(self) -> Any:
        if self._must_reread:
            raise MustRereadError
        if self.session.subagent:
            self.session.title = self.session.title or text_of(about_subagent(self.session.locator).get("description"))
        elif self.sink.detailed:
            link_subagents(self.sink)
        self.sink.abandon(self._tree.abandoned())
        return self._tree.window()

    def _fragment(self, record: Json, line: int) -> None:
        """A reply may go on in further lines with its id. They share its position, and so its branch."""
        message = record.get("message")
        if not self._first_line:
            self._must_reread = True
        elif message in self._fragments:
            self._tokens.of_reply(record)
        else:
            self._fragments.append(message)
            self.sink.record(self._first_line, self.sink.timestamp, {"line": line})
            self._reply(record, parts_of(fields_of(message).get("parts")))

    def _prompt(self, parts: list[Json], displayed: str, is_injected: bool) -> None:
        sink = self.sink
        texts = [text_of(part.get("text")) for part in parts]
        if len(texts) > 1 and texts[-1].lstrip().startswith(_HOOK_CONTEXT):
            sink.aside(USER, texts.pop())
        sent, marker, attached = "".join(texts).partition(_ATTACHED)
        sink.aside(USER, marker + attached)
        if is_injected:
            sink.say(USER, sent, injected=True)
        elif displayed.strip():
            sink.aside(USER, sent.replace(displayed.strip(), "", 1))
            say_prompt(sink, displayed.rstrip())
        else:
            say_prompt(sink, sent.rstrip())
        tell_images(sink, parts)
        if sink.detailed and "<kind>shell</kind>" in sent:
            self._notifications(sent)

    def _notifications(self, text: str) -> None:
        from html import unescape

        for notice in text.split("<task-notification>")[1:]:
            status = between(notice, "<status>", "</status>")
            error = between(notice, "<result>", "</result>")
            output = between(notice, "<output-tail truncated=", "</output-tail>").partition(">")[2]
            if status in ("completed", "failed"):
                stated = number_after(notice.replace("</", " "), "<exit-code>") or number_after(error, "with code ")
                task = between(notice, "<task-id>", "</task-id>")
                self._late.ended(task, unescape(output or error), stated or (0 if status == "completed" else None))

    def _reply(self, record: Json, parts: list[Json]) -> None:
        sink = self.sink
        sink.note_model(record.get("model"))
        sink.think("".join(text_of(part.get("text")) for part in parts if part.get("thought")))
        sink.say(ASSISTANT, "".join(text_of(part.get("text")) for part in parts if not part.get("thought")))
        for call in filter(None, (fields_of(part.get("functionCall")) for part in parts)):
            self._late.call(text_of(call.get("id")), text_of(call.get("name")), call.get("args"))
            if call.get("name") == "exit_plan_mode":
                sink.say(ASSISTANT, text_of(fields_of(call.get("args")).get("plan")))
        self._tokens.of_reply(record)

    def _results(self, record: Json, parts: list[Json]) -> None:
        outcome = fields_of(record.get("toolCallResult"))
        failed = outcome.get("status") in ("error", "cancelled")
        answers = [part for part in parts if fields_of(part.get("functionResponse"))]
        shown = outcome.get("resultDisplay") if len(answers) == 1 else None
        for part in answers:
            call_id, name = (text_of(part["functionResponse"].get(key)) for key in ("id", "name"))
            tell_result(self.sink, self._late, call_id, name, [part], failed, shown)

    def _note(self, record: Json, payload: Json) -> None:
        if record.get("subtype") == "goal_state" and payload.get("cause") in _GOAL_SET:
            goal = fields_of(fields_of(payload.get("snapshot")).get("goal"))
            self.sink.say(USER, text_of(goal.get("objective")))
        elif "uiEvent" in payload:
            self._tokens.of_event(record, fields_of(payload["uiEvent"]))
        self.session.title = text_of(payload.get("customTitle")) or self.session.title
        for summary in items_of(payload.get("compressedHistory"))[:1]:
            parts = parts_of(fields_of(summary).get("parts"))
            say_summary(self.sink, "".join(text_of(part.get("text")) for part in parts))
