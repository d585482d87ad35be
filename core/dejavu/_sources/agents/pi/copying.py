"""New sessions for Pi. It has no import, and its own fork takes an earlier prompt only on its screen."""

from __future__ import annotations

import os

from dejavu._base.model import ASSISTANT, USER, Event, Json, Session
from dejavu._base.times import from_epoch_ms
from dejavu._sources.agents.pi import session_folder
from dejavu._sources.copying import Copier, TimedMessage, active_records, write_transcript
from dejavu._sources.writers.pi import linked, transcript_below
from dejavu._sources.writers.script import Compact, Reply, Request

_COUNTS = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
#: Pi crashes on a reply without it.
_NO_USAGE = {**_COUNTS, "totalTokens": 0, "cost": {**_COUNTS, "total": 0}}


class PiCopier(Copier):
    def carry(self, messages: list[TimedMessage]) -> str:
        rows = linked([*(_row(time, message) for time, message in messages), self._title_row()])
        for row in rows:
            if row["type"] == "compaction":
                row["firstKeptEntryId"] = row["id"]
        return self._write({"type": "session", "version": 3}, rows)

    def fork(self, session: Session, before: Event | None) -> str:
        records = list(active_records(session, before))
        header = next((record for record in records if record.get("type") == "session"), {"type": "session"})
        rows = [record for record in records if record.get("type") != "session"]
        # Version 1 has no links, and Pi adds them when it opens the file.
        link = {"id": os.urandom(4).hex(), "parentId": rows[-1]["id"]} if "id" in rows[-1] else {}
        return self._write({**header, "parentSession": session.locator}, [*rows, self._title_row() | link])

    def _title_row(self) -> Json:
        return {"type": "session_info", "name": self.title, "timestamp": from_epoch_ms(self.now)}

    def _write(self, header: Json, rows: list[Json]) -> str:
        header = {**header, "id": self.new_id(), "timestamp": from_epoch_ms(self.now), "cwd": self.folder}
        path = transcript_below(self.store.path, header)
        by_setting = session_folder(self.env, self.store.profile or os.path.join(self.env.home, ".pi", "agent"))
        # In a folder of the user's choosing, it has none for each project.
        if self.store.path in (self.env.path("PI_CODING_AGENT_SESSION_DIR"), by_setting):
            path = os.path.join(self.store.path, os.path.basename(path))
        return write_transcript(path, [header, *rows])


def _row(time: int, message: Request | Reply | Compact) -> Json:
    if isinstance(message, Compact):
        return {"type": "compaction", "timestamp": from_epoch_ms(time), "summary": message.summary, "tokensBefore": 0}
    said: Json = {"role": USER, "content": [{"type": "text", "text": message.text}], "timestamp": time}
    if isinstance(message, Reply):
        said |= {"role": ASSISTANT, "api": "", "provider": "", "model": "", "stopReason": "stop", "usage": _NO_USAGE}
    return {"type": "message", "timestamp": from_epoch_ms(time), "message": said}
