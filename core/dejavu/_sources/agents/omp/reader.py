"""Where omp's records differ from Pi's."""

from __future__ import annotations

from dejavu._base.model import USER, Json
from dejavu._sources.agents.pi.reader import RECORD_FIELDS, PiReader
from dejavu._sources.content import text_of
from dejavu._sources.decoding import Shape

_TASK_LEAD_IN = "Complete assignment thoroughly:\n\n"


class OmpReader(PiReader):
    shape = Shape({**RECORD_FIELDS, "customType": None, "details": {"args": None, "prompt": None}})

    def feed(self, record: Json, line: int) -> None:
        if record.get("type") == "title":  # Line 1, rewritten in place. It is no part of the tree.
            self.recognised = True
            self.session.title = text_of(record.get("title"))
        else:
            super().feed(record, line)

    def other(self, record: Json, kind: object) -> None:
        session = self.session
        if kind == "custom_message" and record.get("customType") == "skill-prompt":
            # No user message is written for `/skill:name words`.
            words = text_of(record["details"].get("args"))
            self.sink.say(USER, words or text_of(record["details"].get("prompt")), injected=not words)
        elif kind == "title_change":
            session.title = session.title or text_of(record.get("title"))
        elif kind == "session_init":
            session.subagent, session.parent, session.origin = True, session.parent or session.origin, ""
        else:
            super().other(record, kind)

    def unwrap(self, text: str) -> tuple[str, str]:
        if self.session.subagent and text.startswith(_TASK_LEAD_IN):
            return _TASK_LEAD_IN, text.removeprefix(_TASK_LEAD_IN)
        return super().unwrap(text)

    def result(self, message: Json) -> None:
        super().result(message)
        if self.sink.detailed and message.get("toolName") == "task" and isinstance(message.get("details"), dict):
            for child in (message["details"].get("results") or ())[:1]:
                self.sink.spawned(text_of(message.get("toolCallId")), f"{self.session.full_id}/{child['id']}")
