"""Scrubbing omp. It holds a transcript open, and overwrites the first line in place."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from dejavu._base.model import Json
from dejavu._base.text.jsontext import compact
from dejavu._base.text.matching import to_utf8
from dejavu._sources.agents.omp.reader import APPROVAL, PLAN_END, PLAN_START
from dejavu._sources.agents.pi.scrubbing import PiDropper, PiScrubber
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.scrubbing import DATABASE, DOCUMENT, SEALED, TEXT, Holder, Slot, Table, below, slots_in

_PROMPTS = (Table("history", "session_id", ("prompt",)), Table("session_titles", "session_id", ("title",)))


class OmpDropper(PiDropper):
    def slots(self, record: Json, place: Json) -> Iterator[Slot]:
        yield from super().slots(record, place)
        data = fields_of(record.get("data"))
        if record.get("customType") == "tool_execution_start" and text_of(data.get("toolCallId")) in self.inputs:
            yield from slots_in(data, "args", "intent")


class OmpScrubber(PiScrubber):
    dropper = OmpDropper
    fixed_words = (rf"\A{APPROVAL}", PLAN_START, PLAN_END)

    @property
    def _agent_folder(self) -> str:
        folder = os.path.dirname(self.store.path)
        return os.path.dirname(folder) if os.path.basename(folder) == "archive" else folder

    @property
    def _logs(self) -> str:
        folder = self._agent_folder
        return os.path.join(os.path.dirname(folder) if os.path.basename(folder) == "agent" else folder, "logs")

    def roots(self) -> Iterable[str]:
        names = ("history.db", "blobs", "memories")
        return [self.store.path, self._logs, *(os.path.join(self._agent_folder, name) for name in names)]

    def holder(self, path: str) -> Holder:
        name = os.path.basename(path)
        if name == "history.db":
            return Holder(path, DATABASE, tables=_PROMPTS)
        if below(path, self._logs):
            return Holder(path, DOCUMENT if name.endswith(".json") else TEXT if name.endswith(".log") else SEALED)
        if not below(path, self.store.path):
            return Holder(path, SEALED)
        if name.endswith((".log", ".md")):
            number = name.partition(".")[0]
            mention = f"artifact://{number}" if number.isdecimal() else ""
            return Holder(path, TEXT, self.identified(path).id, mention=mention)
        return super().holder(path)

    def fit(self, record: Json, old_length: int) -> None:
        """A rename overwrites a fixed number of bytes, and would run into the session's header."""
        if record.get("type") == "title" and "pad" in record:
            record["pad"] = ""
            while (room := old_length - len(to_utf8(compact(record)))) < 0 and text_of(record.get("title")):
                record["title"] = record["title"][:-1]
            record["pad"] = " " * room
