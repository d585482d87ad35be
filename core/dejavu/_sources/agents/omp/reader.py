"""Where omp's records differ from Pi's."""

from __future__ import annotations

import re
from typing import Any

from dejavu._base.model import ASSISTANT, FAST, FLEX, PRIORITY, USER, Json
from dejavu._sources.agents.omp.outcomes import edits_made, tell_awaited, tell_delivered
from dejavu._sources.agents.pi.reader import RECORD_FIELDS, PiReader
from dejavu._sources.content import fields_of, items_of, joined_texts, output_text, text_of
from dejavu._sources.decoding import Shape
from dejavu._sources.sink import Sink

_TASK_LEAD_IN = "Complete assignment thoroughly:\n\n"
#: Kinds of `custom_message` that somebody typed: a skill's command, and a prompt from a guest of a shared session.
_SKILL = "skill-prompt"
_GUEST = "collab-prompt"
#: A plan is written to a file. It enters the transcript in this message, once the user has read and approved it.
APPROVAL = r"Plan approved\."
PLAN_START = r"\n<plan [^\n]*>\n"
PLAN_END = r"\n</plan>"
#: The providers that bill by tier, each with the family under which omp stores the choice.
_FAMILIES = {"openai": "openai", "openai-codex": "openai", "google": "google", "anthropic": "anthropic"}


class OmpReader(PiReader):
    shape = Shape(
        {**RECORD_FIELDS, "customType": None, "details": {"args": None, "prompt": None}, "content": None},
        speech_signs=(b'"selectedOptions":',),
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        #: By family. Older releases store one for all.
        self._tiers: object = None

    def feed(self, record: Json, line: int) -> None:
        if record.get("type") == "title":  # Line 1, rewritten in place. It is no part of the tree.
            self.recognised = True
            self.session.title = text_of(record.get("title"))
        else:
            super().feed(record, line)

    def other(self, record: Json, kind: object) -> None:
        session = self.session
        if kind == "custom_message" and record.get("customType") == _SKILL:
            # No user message is written for `/skill:name words`.
            details = fields_of(record.get("details"))
            self.sink.say(USER, text_of(details.get("args")) or text_of(details.get("prompt")))
        elif kind == "custom_message" and record.get("customType") == _GUEST:
            self.content(USER, record.get("content"))
        elif kind == "custom_message" and record.get("customType") == "async-result":
            tell_delivered(self.late, output_text(record.get("content")))
        elif kind == "service_tier_change":
            self._tiers = record.get("serviceTier")
        elif kind == "title_change":
            session.title = session.title or text_of(record.get("title"))
        elif kind == "session_init":
            session.subagent = True
            session.parent = session.parent or session.origin
            session.origin = ""
        else:
            super().other(record, kind)

    def tier(self, holder: Json) -> str:
        family = _FAMILIES.get(text_of(holder.get("provider")))
        if not family or holder.get("role") != ASSISTANT or PRIORITY in items_of(holder.get("disabledFeatures")):
            return ""
        chosen = text_of(self._tiers) or text_of(fields_of(self._tiers).get(family))
        if family == "anthropic":
            return FAST if chosen == PRIORITY else ""
        return chosen if chosen in (PRIORITY, FLEX) else ""

    def outcome(self, call_id: str, tool: str, output: str, details: Json) -> None:
        job = fields_of(details.get("async"))
        if job.get("state") == "running":
            self.late.started(call_id, text_of(job.get("jobId")))
        elif tool in ("edit", "apply_patch") and (edits := edits_made(details)):
            self.sink.edited(call_id, edits)
        tell_awaited(self.late, details)

    def is_turn(self, record: Json) -> bool:
        return record.get("customType") in (_SKILL, _GUEST) or super().is_turn(record)

    def message(self, record: Json, message: Json) -> None:
        if message.get("role") != "developer":
            super().message(record, message)
        elif plan := re.search(rf"(?s)\A{APPROVAL}.*?{PLAN_START}(.*){PLAN_END}", output_text(message.get("content"))):
            self.sink.say(ASSISTANT, plan[1])

    def answers(self, tool: object, details: Json) -> str:
        if tool != "ask":
            return ""
        answers = [fields_of(answer) for answer in items_of(details.get("results")) or [details]]
        given = [answer for answer in answers if not answer.get("timedOut")]  # Then omp chose.
        return joined_texts(answer.get(key) for answer in given for key in ("selectedOptions", "customInput", "note"))

    def unwrap(self, text: str) -> tuple[str, str]:
        if self.session.subagent and text.startswith(_TASK_LEAD_IN):
            return _TASK_LEAD_IN, text.removeprefix(_TASK_LEAD_IN)
        return super().unwrap(text)

    def result(self, message: Json) -> None:
        super().result(message)
        if self.sink.detailed and message.get("toolName") == "task" and isinstance(message.get("details"), dict):
            for child in (message["details"].get("results") or ())[:1]:
                self.sink.spawned(text_of(message.get("toolCallId")), f"{self.session.full_id}/{child['id']}")
