"""Replaying Gemini's log of operations into all that was said, rather than into what the model still sees."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.agents.gemini.parts import parts_of
from dejavu._sources.content import text_of

SNAPSHOT = "<state_snapshot>"


class HistoryEntry:
    __slots__ = ("message", "line", "abandoned", "is_copy")

    def __init__(self, message: Json, line: int) -> None:
        self.message = message
        #: Where its latest version lies.
        self.line = line
        self.abandoned = False
        #: A compaction wrote it again under a new id.
        self.is_copy = False

    @property
    def is_snapshot(self) -> bool:
        return self.message.get("type") == "user" and self.text.lstrip().startswith(SNAPSHOT)

    @property
    def text(self) -> str:
        return "".join(text_of(part.get("text")) for part in parts_of(self.message.get("content")))


class ChatHistory:
    def __init__(self) -> None:
        self.entries: list[HistoryEntry] = []
        #: The place of each message that was not rewound, by id.
        self._places: dict[str, int] = {}
        #: The place of a summary whose compaction has not removed the originals yet.
        self._snapshot: int | None = None

    def __contains__(self, message_id: str) -> bool:
        return message_id in self._places

    def put(self, message: Json, line: int) -> None:
        """A repeated id restates a message, which keeps its place."""
        message_id = text_of(message.get("id"))
        if message_id in self._places:
            entry = self.entries[self._places[message_id]]
            entry.message = entry.message | message
            entry.line = line
            return
        entry = HistoryEntry(message, line)
        if entry.is_snapshot:
            self._snapshot = len(self.entries)
        elif message.get("tokens"):  # A fresh reply, so whatever preceded it was no run of copies.
            self._snapshot = None
        if message_id:
            self._places[message_id] = len(self.entries)
        self.entries.append(entry)

    def end_compaction(self) -> None:
        """The originals leave the model's context. We keep them, and pass over their copies instead."""
        if self._snapshot is not None:
            for entry in self.entries[self._snapshot + 1 :]:
                entry.is_copy = True
        self._snapshot = None

    def replace(self, messages: list[Json], line: int) -> None:
        known = len(self.entries)
        for message in messages:
            self.put(message, line)
        snapshot = next((at for at in range(known, len(self.entries)) if self.entries[at].is_snapshot), None)
        if known and snapshot is not None:
            self._snapshot = snapshot
            self.end_compaction()
        elif snapshot is None:
            kept = {self._places.get(text_of(message.get("id"))) for message in messages}
            # What lies before a summary had left the list already.
            start = max((at for at in range(known) if self.entries[at].is_snapshot), default=0)
            self._abandon([at for at in range(start, known) if at not in kept])
        self._snapshot = None

    def rewind(self, message_id: str) -> None:
        """Undo that message and all later ones; everything, if it is unknown."""
        start = self._places.get(message_id, 0)
        self._abandon([*self._originals_from(start), *range(start, len(self.entries))])

    def _originals_from(self, start: int) -> range:
        """Undoing a copy undoes the turns that it and the later copies stand for."""
        entries = self.entries
        if start >= len(entries) or not entries[start].is_copy:
            return range(0)
        snapshot = max(at for at in range(start) if entries[at].is_snapshot)
        same = (at for at in range(snapshot) if not entries[at].is_copy and entries[at].text == entries[start].text)
        return range(max(same, default=snapshot), snapshot)

    def _abandon(self, places: list[int]) -> None:
        for at in places:
            self.entries[at].abandoned = True
        self._places = {key: at for key, at in self._places.items() if not self.entries[at].abandoned}
