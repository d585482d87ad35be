"""Noticing which sessions of an OpenClaw database changed, without reading them."""

from __future__ import annotations

import sqlite3

from dejavu._base.errors import UnreadableError
from dejavu._base.sqlite import columns, require_columns, selection
from dejavu._sources.database import stamp_values

COLD_ARCHIVES = "session_transcript_cold_archives"
#: Table, the column that names a session, and the columns that bear on what we show of it.
_FACTS = (
    ("session_windows", "session_id", ("session_key", "display_name", "spawned_by", "transcript_updated_at")),
    ("session_windows", "previous_session_id", ("session_id",)),
    ("session_nodes", "current_session_id", ("session_key", "label", "display_name")),
    ("transcript_rewrite_watermarks", "session_id", ("generation",)),
)


def event_columns(database: sqlite3.Connection) -> set[str]:
    present = require_columns(database, "transcript_events", "session_id", "seq")
    if present.isdisjoint(("event_json", "event_zstd")):
        raise UnreadableError("unknown layout: table transcript_events has no column event_json")
    return present


def fingerprints(database: sqlite3.Connection) -> dict[str, int]:
    event_columns(database)
    totals = database.execute("SELECT session_id, max(seq), count(*) FROM transcript_events GROUP BY 1")
    facts = {row[0]: [row] for row in totals}
    for row in _rows(database, COLD_ARCHIVES, "session_id", ("archive_name", "storage")):
        facts.setdefault(row[0], []).append(row)
    for table, key, wanted in _FACTS:
        for row in _rows(database, table, key, wanted):
            facts.get(row[0], []).append(row)
    return {key: stamp_values(rows) for key, rows in facts.items()}


def _rows(database: sqlite3.Connection, table: str, key: str, wanted: tuple[str, ...]) -> list[tuple[str, ...]]:
    present = columns(database, table)
    if key not in present:
        return []
    return database.execute(f"SELECT {key}, {selection(present, *wanted)} FROM {table}").fetchall()
