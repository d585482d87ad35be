"""Scrubbing Droid."""

from __future__ import annotations

import os
from collections.abc import Iterator

from dejavu._base.disk import names_in
from dejavu._base.model import THINKING, Json, Session
from dejavu._sources.content import text_of
from dejavu._sources.files import stem
from dejavu._sources.scrubbing import (
    DOCUMENT,
    LINES,
    SEALED,
    Dropper,
    Holder,
    Scrubber,
    Slot,
    as_text_block,
    below,
    first_record,
    slots_in,
    with_descendants,
)

_LISTS = ("history.json", "sessions-index.json", os.path.join("cache", "session-discovery-index.json"))


class DroidDropper(Dropper):
    def slots(self, record: Json, place: Json) -> Iterator[Slot]:
        yield from super().slots(record, place)
        if any(event.kind == THINKING for event in self.events_at(place)):
            yield from slots_in(record.get("message"), "chatCompletionReasoningContent")


class DroidScrubber(Scrubber):
    refusal = ""
    dropper = DroidDropper
    beside = (*_LISTS, "logs", "artifacts")

    def holder(self, path: str) -> Holder:
        if below(path, self.store.path):
            return Holder(path, LINES, stem(path)) if path.endswith(".jsonl") else Holder(path, SEALED)
        return Holder(path, DOCUMENT if path.endswith(_LISTS) else SEALED)

    def members(self, session: Session) -> set[str]:
        folder = os.path.dirname(session.locator)
        headers = ((name, first_record(os.path.join(folder, name))) for name in names_in(folder, ".jsonl"))
        parents = {stem(name): text_of(header.get("callingSessionId")) for name, header in headers}
        return with_descendants({stem(session.locator)}, parents)

    def embeds_json(self, key: str, text: str) -> bool:
        return key == "text" and '"bash_result"' in text

    def mend(self, node: Json, placeholder: str) -> None:
        as_text_block(node, placeholder)
