"""New sessions for Claude Code. It has no import, and its own fork cannot start from an earlier prompt."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterator

from dejavu._base.model import ASSISTANT, USER, Event, Json, Session
from dejavu._base.times import from_epoch_ms
from dejavu._sources.copying import Copier, TimedMessage, active_records, write_transcript
from dejavu._sources.writers.claude import project_key, user_row
from dejavu._sources.writers.script import Compact, Reply, Request


class ClaudeCopier(Copier):
    def carry(self, messages: list[TimedMessage]) -> str:
        rows = []
        parent = None
        for time, message in messages:
            for row in _rows(message, parent):
                link = {"parentUuid": parent, "uuid": str(uuid.uuid4()), "timestamp": from_epoch_ms(time)}
                rows.append({**link, "isSidechain": False, "cwd": self.folder, **row})
                parent = link["uuid"]
        return self._write(rows)

    def fork(self, session: Session, before: Event | None) -> str:
        # Rows outside the tree hold the process's state, such as its permissions and the queue with the next prompt.
        rows = [row for row in active_records(session, before) if "uuid" in row]
        if self.folder != session.cwd:
            rows = [{**row, "cwd": self.folder} for row in rows]
        elif rows:  # The session may have been moved, by a row that is not copied.
            rows[0]["cwd"] = self.folder
        for row in rows:
            if row.get("type") in (USER, ASSISTANT):
                row["requestSessionId"] = session.id  # As its own forks name their origin.
        return self._write(rows)

    def _write(self, rows: list[Json]) -> str:
        name = str(uuid.uuid4())
        title = {"type": "custom-title", "customTitle": self.title}
        path = os.path.join(self.store.path, project_key(self.folder), f"{name}.jsonl")
        return write_transcript(path, ({**row, "sessionId": name} for row in (*rows, title)))


def _rows(message: Request | Reply | Compact, parent: str | None) -> Iterator[Json]:
    match message:
        case Request(text):
            yield user_row(text)
        case Reply(text):
            # It would resume with a model that is named here.
            reply = {"id": f"msg_{uuid.uuid4().hex}", "role": ASSISTANT, "content": [{"type": "text", "text": text}]}
            yield {"type": ASSISTANT, "message": reply}
        case Compact(summary):
            yield {
                "type": "system",
                "subtype": "compact_boundary",
                "content": "Conversation compacted",
                "parentUuid": None,
                "logicalParentUuid": parent,
                "compactMetadata": {"trigger": "manual", "preTokens": 0},
            }
            yield user_row(summary, isCompactSummary=True, isVisibleInTranscriptOnly=True)
