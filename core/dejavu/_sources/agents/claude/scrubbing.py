"""Scrubbing Claude Code. It opens a transcript anew for each row, so replacing the file loses no turn."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from dejavu._base.disk import names_in
from dejavu._base.model import TOOL_RESULT, Json
from dejavu._sources.agents.claude.cowork import task_folders
from dejavu._sources.agents.claude.tool_speech import APPROVAL, REFUSAL, REFUSAL_NOTE
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.files import id_in_path, stem
from dejavu._sources.scrubbing import (
    DOCUMENT,
    LINES,
    SEALED,
    TEXT,
    Dropper,
    Holder,
    Scrubber,
    Slot,
    as_text_block,
    below,
    first_record,
    side_output,
    slots_in,
)

_SEALED = {
    "file-history": "/rewind copies this file back into your project, so an edit could damage your code",
    "plans": "it is a plan that you may still be using: edit it yourself",
    "shell-snapshots": "it is a copy of your shell's settings: delete it while Claude Code is not running",
}


class ClaudeDropper(Dropper):
    def slots(self, record: Json, place: Json) -> Iterator[Slot]:
        yield from super().slots(record, place)
        events = self.events_at(place)
        kind = record.get("type")
        if events:
            yield from slots_in(record, "rendered")
            yield from slots_in(record.get("attachment"), "prompt")
        if any(event.kind == TOOL_RESULT for event in events):
            yield from slots_in(record, "toolUseResult")
        if kind == "call-started" and text_of(record.get("toolUseId")) in self.inputs:
            yield from slots_in(record, "input")
        elif kind == "progress" and text_of(record.get("parentToolUseID")) in self.outputs:
            yield from slots_in(record, "data")
        elif kind == "api-request-blob":
            for block in map(fields_of, items_of(fields_of(record.get("message")).get("content"))):
                if text_of(block.get("id")) in self.inputs or text_of(block.get("tool_use_id")) in self.outputs:
                    yield from slots_in(block, "input", "content")

    def whole(self, record: Json) -> Iterator[Slot]:
        yield from super().whole(record)
        yield from slots_in(record, "content")  # A queued prompt.


class ClaudeScrubber(Scrubber):
    refusal = ""
    dropper = ClaudeDropper
    fixed_words = (REFUSAL, REFUSAL_NOTE, APPROVAL, r"\AUser has approved your plan\.")
    beside = ("history.jsonl", "paste-cache", "todos", "tasks", "debug", *_SEALED)

    def settings_files(self) -> Iterable[str]:
        """`.claude.json` and its backups hold prompts. It lies beside `.claude`, or in a chosen folder."""
        folder = os.path.dirname(self.store.path)
        places = [folder, os.path.join(folder, "backups")]
        if os.path.basename(folder) == ".claude":
            places.append(os.path.dirname(folder))
        paths = (os.path.join(place, name) for place in places for name in names_in(place, ""))
        return [path for path in paths if os.path.basename(path).startswith(".claude.json")]

    def holder(self, path: str) -> Holder:
        if names := below(path, self.store.path):
            return self._in_project(path, names)
        store, *rest = below(path, os.path.dirname(self.store.path)) or [""]
        if store in _SEALED:
            return Holder(path, SEALED, reason=_SEALED[store])
        if store == "history.jsonl":
            return Holder(path, LINES, owner_key="sessionId")
        if store in ("todos", "tasks") and path.endswith(".json"):
            return Holder(path, DOCUMENT, rest[0][:36])
        return Holder(path, TEXT if store in ("paste-cache", "debug") else SEALED)

    def _in_project(self, path: str, names: list[str]) -> Holder:
        owner = id_in_path(self.store.path, path)[0]
        if "memory" in names[1:2]:
            return Holder(path, SEALED, reason="it is a memory note, which every later session reads: edit it yourself")
        if path.endswith((".jsonl", ".jsonl.record")):
            if not owner and stem(path).startswith("agent-"):
                owner = text_of(first_record(path).get("sessionId"))
            return Holder(path, LINES, owner or path)
        if "tool-results" in names and path.endswith(".txt"):
            return side_output(path, owner)
        if owner and path.endswith(".json"):
            return Holder(path, DOCUMENT, owner, mention=stem(path) if "tool-results" in names else "")
        return Holder(path, SEALED)

    def mend(self, node: Json, placeholder: str) -> None:
        as_text_block(node, placeholder)


class CoworkScrubber(Scrubber):
    refusal = "Claude's desktop app keeps further copies of a task; delete the task in the app"

    def roots(self) -> Iterable[str]:
        """Not the whole `.claude` folder, which can hold a login."""
        names = [os.path.join(".claude", name) for name in ("projects", *ClaudeScrubber.beside)]
        for task in task_folders(self.store):
            yield task + ".json"
            yield from (os.path.join(task, name) for name in ("audit.jsonl", *names))
