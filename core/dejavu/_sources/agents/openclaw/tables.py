"""Fetching one session from an OpenClaw database. Its credentials share the file, and stay unread."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator

from dejavu._base.disk import read_file
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import Session
from dejavu._base.sqlite import columns, selection
from dejavu._sources.agents.openclaw.changes import COLD_ARCHIVES, event_columns
from dejavu._sources.agents.openclaw.reader import OpenClawReader
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import has_msgspec, parsed_if_json
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import note_unknown_records

#: OpenClaw itself refuses anything larger.
_MAX_UNPACKED_BYTES = 64 << 20


def read_tables(database: sqlite3.Connection, sink: Sink) -> None:
    session = sink.session
    tables = _Tables(database)
    reader = OpenClawReader(sink, session_of_key=tables.session_of_key)
    for seq, data, packed in tables.events(session):
        try:
            data = data or _unpack(packed)
            session.size += len(data)
            has_msgspec(session.size)
            reader.feed(reader.shape.loads(data, sink), seq + 1)
        except UnreadableError:
            session.broken += 1
        except MALFORMED as error:
            sink.skip_record(error)
    reader.finish()
    if not tables.describe(session) and not (session.size or session.broken):
        raise UnreadableError("no such session")
    if session.size and not reader.recognised:
        note_unknown_records(session)


class _Tables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._stored = selection(event_columns(database), "event_json", "event_zstd")

    def _find(self, table: str, key: str, value: object, *wanted: str) -> list[tuple[object, ...]]:
        """The rows with that value; none where this version lacks the table or the key."""
        present = columns(self._database, table)
        query = f"SELECT {selection(present, *wanted)} FROM {table} WHERE {key} = ?"
        return self._database.execute(query, (value,)).fetchall() if key in present else []

    def events(self, session: Session) -> Iterator[tuple[int, str | bytes, bytes]]:
        """Each event's number, with its JSON or its zstd frame: those in cold storage, then the others."""
        last = -1
        for name, blob in self._find(COLD_ARCHIVES, "session_id", session.id, "archive_name", "archive_blob"):
            for line in _cold_archive(session, text_of(name), blob).split(b"\n"):
                record = fields_of(parsed_if_json(line.decode("utf-8", "replace")))
                row = fields_of(record.get("row"))
                if record.get("kind") == "event" and isinstance(row.get("seq"), int):
                    last = row["seq"]
                    yield last, text_of(row.get("event_json")), b""
                elif line and not record:
                    session.broken += 1
        query = f"SELECT seq, {self._stored} FROM transcript_events WHERE session_id = ? AND seq > ? ORDER BY seq"
        yield from self._database.execute(query, (session.id, last))

    def describe(self, session: Session) -> bool:
        """Fill in what the session's window and key say; False if it has no window."""
        wanted = ("session_key", "display_name", "previous_session_id", "spawned_by", "created_at")
        windows = self._find("session_windows", "session_id", session.id, *wanted)
        if not windows:
            return False
        key, session.title, previous, caller = map(text_of, windows[0][:4])
        successors = self._find("session_windows", "previous_session_id", session.id, "session_id", "session_key")
        replacements = [text_of(successor) for successor, its_key in successors if its_key == key]
        wanted = ("current_session_id", "label", "display_name", "fork_source_session_id", "spawned_by")
        nodes = self._find("session_nodes", "session_key", key, *wanted)
        current, label, name, forked_from, node_caller = map(text_of, nodes[0] if nodes else ("",) * len(wanted))
        if current == session.id or not (current or replacements):  # A key opens only its current session.
            session.resume_key = key
            session.title = label or session.title or name
        session.superseded = any(self._was_copied(session.id, successor) for successor in replacements)
        session.subagent = bool(caller) or ":subagent:" in key
        if session.subagent:
            session.parent = self.session_of_key(caller or node_caller, windows[0][4])
        else:
            session.origin = previous or forked_from or session.origin
        return True

    def session_of_key(self, key: str, at: object = None) -> str:
        """The session that a key stood for at a time, or else its first."""
        windows = self._find("session_windows", "session_key", key, "created_at", "session_id")
        started = sorted((time if isinstance(time, int) else 0, text_of(window)) for time, window in windows)
        earlier = [window for window in started if isinstance(at, int) and window[0] <= at]
        return (earlier[-1:] or started or [(0, "")])[0][1]

    def _was_copied(self, session_id: str, successor: str) -> bool:
        """A rewind copies every event into the next session. After a reset, the old one is history of its own."""
        events = f"SELECT {self._stored} FROM transcript_events WHERE session_id = ?"
        last = self._database.execute(f"{events} ORDER BY seq DESC LIMIT 1", (session_id,)).fetchone()
        return last in self._database.execute(events, (successor,))


def _cold_archive(session: Session, name: str, blob: object) -> bytes:
    agent = os.path.dirname(os.path.dirname(session.store.path))
    path = os.path.join(agent, "sessions", "cold", os.path.basename(name))
    try:
        return _unpack(blob if isinstance(blob, bytes) else read_file(path))
    except (OSError, ValueError) as error:
        raise UnreadableError(f"its cold archive {path}: {reason(error)}") from error


def _unpack(frame: bytes) -> bytes:
    import zstandard

    unpacker = zstandard.ZstdDecompressor().decompressobj()
    data = bytearray()
    try:
        for start in range(0, len(frame), 1024):  # In small steps, to stop soon after the limit.
            data += unpacker.decompress(frame[start : start + 1024])
            if unpacker.eof or len(data) > _MAX_UNPACKED_BYTES:
                break
    except zstandard.ZstdError as error:
        raise UnreadableError("it cannot be unpacked") from error
    if not unpacker.eof:
        raise UnreadableError("it is cut short, or too large")
    return bytes(data)
