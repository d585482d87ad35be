"""Gemini CLI's own files are searched, but never edited. Our copies of them are, since we make those unasked."""

import os
from collections.abc import Iterable, Iterator

from dejavu._base.disk import subfolders
from dejavu._base.model import ASSISTANT, THINKING, USER, Json
from dejavu._base.times import from_stored
from dejavu._sources.content import fields_of, items_of
from dejavu._sources.scrubbing import DOCUMENT, LINES, Dropper, Holder, Scrubber, Slot, below, side_output, slots_in

_HISTORY = ("chats", "logs.json", "tool-outputs")
#: By a message's type, the keys that hold each kind of event.
_KEYS: dict[str, dict[str, tuple[str, ...]]] = {
    USER: {USER: ("content", "displayContent")},
    "gemini": {ASSISTANT: ("content",), THINKING: ("thoughts",)},
}


class GeminiDropper(Dropper):
    def slots(self, record: Json, place: Json) -> Iterator[Slot]:
        """Later lines restate a message, alone or in a list, so it is known by its time."""
        listed = items_of(fields_of(record.get("$set", record)).get("messages"))
        for message in (record, *map(fields_of, listed)):
            if moment := from_stored(message.get("timestamp")):
                keys = _KEYS.get(str(message.get("type")), {})
                for kind in {event.kind for event in self.events if event.timestamp == moment}:
                    yield from slots_in(message, *keys.get(kind, ()))
            for call in map(fields_of, items_of(message.get("toolCalls"))):
                if str(call.get("id")) in self.inputs:
                    yield from slots_in(call, "args", "description")
                if str(call.get("id")) in self.outputs:
                    yield from slots_in(call, "result", "resultDisplay")


class GeminiScrubber(Scrubber):
    dropper = GeminiDropper

    def roots(self) -> Iterable[str]:
        projects = subfolders(self.store.path)
        return [os.path.join(self.store.path, project, name) for project in projects for name in _HISTORY]

    def holder_in_archive(self, path: str) -> Holder:
        kind = below(path, self.store.path)[1:2]
        if kind == ["chats"]:
            return Holder(path, LINES if path.endswith(".jsonl") else DOCUMENT)
        return side_output(path) if kind == ["tool-outputs"] else self.holder(path)
