"""Scrubbing OpenCode, whose `event` table repeats every version of every message."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from dejavu._base.disk import names_in, subfolders
from dejavu._base.model import TOOL_CALL, TOOL_RESULT, Event, Json, Session
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns
from dejavu._sources.agents.opencode import OpenCode
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.database import split_locator
from dejavu._sources.decoding import side_document
from dejavu._sources.scrubbing import (
    DATABASE,
    DOCUMENT,
    LINES,
    SEALED,
    TEXT,
    Dropper,
    Holder,
    Scrubber,
    Slot,
    Table,
    below,
    side_output,
    slots_in,
    with_descendants,
)

_SESSIONS = ("session", "session_v2")
_TABLES = (
    *(Table(name, "id", ("title",), ("summary_diffs", "metadata", "revert")) for name in _SESSIONS),
    Table("message", "session_id", documents=("data",)),
    Table("part", "session_id", documents=("data",), context=("id",)),
    Table("session_message", "session_id", documents=("data",), context=("id",)),
    Table("session_part", "session_id", documents=("data",), context=("message_id", "ordinal", "type")),
    Table("event", "aggregate_id", documents=("data",)),
    Table("todo", "session_id", ("content",)),
    Table("session_input", "session_id", documents=("prompt",)),
    Table("session_inbox", "session_id", documents=("payload",)),
    Table("job", "session_id", ("title", "output", "error")),
)
_PROMPT_HISTORY = "prompt-history.jsonl"
_SNAPSHOTS = "it is a git object from which OpenCode's undo restores your files"


class OpenCodeDropper(Dropper):
    def __init__(self, events: Sequence[Event], transcript: str, tied: Json) -> None:
        super().__init__(events, transcript, tied)
        self._by_row: dict[str, list[Event]] = {}
        for event in events:
            ref = fields_of(event.ref)
            self._by_row.setdefault(ref.get("partId") or ref.get("sessionMessageId", ""), []).append(event)

    def slots(self, record: Json, place: Json) -> Iterator[Slot]:
        table = place.get("table")
        if table == "event":
            table = "part"
            record = fields_of(record.get("part"))
            place = record
        for event in self._by_row.get(text_of(place.get("message_id") or place.get("id")), ()):
            item = fields_of(event.ref).get("item")
            content = record.get("content")
            if table == "part" or (table == "session_part" and item == place.get("ordinal")):
                yield from _in_part(record, event)
            elif table != "session_message":
                continue
            elif item is None:
                yield from slots_in(
                    record, *(["files"] if event.note == "attachment" else ["text", "summary", "error"])
                )
            elif isinstance(content, str):
                yield record, "content"
            elif item < len(items_of(content)):
                yield from _in_part(fields_of(items_of(content)[item]), event)


def _in_part(part: Json, event: Event) -> Iterator[Slot]:
    """A tool's call and its result share one part, and so do the user's answer to it or reason for refusing it."""
    if event.kind == TOOL_CALL:
        return slots_in(part.get("state"), "input", "raw", "title")
    if event.kind == TOOL_RESULT or part.get("type") == "tool":
        return slots_in(part.get("state"), "output", "content", "error", "metadata", "attachments", "structured")
    return slots_in(part, "text", "prompt", "description", "url", "source", "filename")


class OpenCodeScrubber(Scrubber):
    refusal = ""
    dropper = OpenCodeDropper
    private_tables = ("credential", "account", "control_account", "session_share")

    @property
    def _folder(self) -> str:
        return os.path.dirname(self.store.path)

    def roots(self) -> Iterable[str]:
        roots = [self.store.path]
        if os.path.basename(self._folder) == self.store.source:  # OPENCODE_DB can name a file in any folder.
            names = ["storage", "shell", "tool-output", "log", "snapshot", *names_in(self._folder, ".db")]
            roots += [os.path.join(self._folder, name) for name in names]
        if not self.store.home:
            state = self.env.path("XDG_STATE_HOME", ".local", "state")
            roots.append(os.path.join(state, self.store.source, _PROMPT_HISTORY))
        return roots

    def holder(self, path: str) -> Holder:
        first, *rest = below(path, self._folder) or [""]
        if os.path.basename(path) == _PROMPT_HISTORY:
            return Holder(path, LINES)
        if path == self.store.path or (first.endswith(".db") and not rest):
            return Holder(path, DATABASE, tables=_TABLES)
        if first == "storage" and path.endswith(".json") and len(rest) > 1:
            name = rest[-1].removesuffix(".json")
            owner = rest[1] if rest[0] in ("message", "part") else name
            storage = os.path.join(self._folder, first)
            return Holder(path, DOCUMENT, owner, place={"table": rest[0], "id": name}, part_of=storage)
        if first in ("shell", "tool-output"):
            return side_output(path)
        if first == "snapshot":
            return Holder(path, SEALED, reason=_SNAPSHOTS)
        return Holder(path, TEXT if first == "log" else SEALED)

    def transcript(self, session: Session) -> str:
        return split_locator(session.locator)[0] if "://" in session.locator else session.locator

    def members(self, session: Session) -> set[str]:
        """In JSON storage a part belongs to its message, so those are members too."""
        path = self.transcript(session)
        storage = os.path.join(self._folder, "storage")
        parents: dict[str, Any] = {}
        if os.path.isfile(path) and not path.endswith(".json"):
            with ReadOnlyDatabase(path) as database:
                for table in _SESSIONS:
                    if "parent_id" in columns(database, table):
                        parents.update(database.execute(f"SELECT id, parent_id FROM {table}"))
        else:
            for project in subfolders(os.path.join(storage, "session")):
                folder = os.path.join(storage, "session", project)
                for name in names_in(folder, ".json"):
                    parents[name.removesuffix(".json")] = side_document(os.path.join(folder, name)).get("parentID")
        sessions = with_descendants({session.id}, {child: text_of(parent) for child, parent in parents.items()})
        messages = (names_in(os.path.join(storage, "message", os.path.basename(key)), ".json") for key in sessions)
        return sessions | {name.removesuffix(".json") for names in messages for name in names}

    def session_in(self, holder: Holder, owner: str) -> Session | None:
        """An edit moves none of the counters from which the index learns that a session has changed."""
        if holder.form != DATABASE and not holder.part_of:
            return None
        if fields_of(holder.place).get("table") == "part":
            owner = text_of(side_document(holder.path).get("sessionID"))
        session = Session(self.store, OpenCode().locator(holder.part_of or holder.path, owner))
        session.id = owner
        return session

    def mend(self, node: Json, placeholder: str) -> None:
        if node.get("type") == "reasoning":  # These hold the provider's signature, or the thought encrypted.
            for key in ("metadata", "providerMetadata", "state", "native"):
                node.pop(key, None)
