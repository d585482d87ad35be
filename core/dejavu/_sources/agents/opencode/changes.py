"""Noticing which OpenCode sessions changed, without reading them. This runs before most searches."""

from __future__ import annotations

import os
import time

from dejavu._base.disk import names_in, stamp_files
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Store
from dejavu._base.sqlite import columns, require_columns, selection
from dejavu._sources.database import stamp_values
from dejavu._sources.files import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.results import SkippedStore

#: Where there is no change counter, the rows of this many sessions, the newest, are checked for edits.
WATCHED_SESSIONS = 32
#: A reply in JSON storage may still be growing for this long after its message file was created.
_REPLY_SECONDS = 6 * 3600


def session_tables(database: sqlite3.Connection) -> dict[str, set[str]]:
    """The tables that list sessions, with their columns, version 2 first."""
    tables = {name: present for name in ("session_v2", "session") if "id" in (present := columns(database, name))}
    if not tables:
        raise UnreadableError("unknown layout: there is no table of sessions")
    if columns(database, "session_message") or "session_v2" in tables:
        require_columns(database, "session_message", "id", "session_id", "type", "data")
    if columns(database, "message") or not columns(database, "session_message"):
        require_columns(database, "message", "id", "session_id", "data")
        require_columns(database, "part", "id", "message_id", "data")
    return tables


def in_database(database: sqlite3.Connection) -> dict[str, int]:
    facts: dict[str, list[object]] = {}
    for table, present in session_tables(database).items():
        wanted = selection(present, "id", "time_updated", "title", "revert", "directory", "parent_id")
        newest_first = "ORDER BY time_updated DESC" if "time_updated" in present else "ORDER BY rowid DESC"
        for key, *values in database.execute(f"SELECT {wanted} FROM {table} {newest_first}"):
            facts.setdefault(key, values)
    counters = {}
    if columns(database, "event_sequence") >= {"aggregate_id", "seq"}:
        counters = dict(database.execute("SELECT aggregate_id, seq FROM event_sequence"))
    uncounted = [key for key in facts if key not in counters]
    for table in ("message", "part", "session_message", "session_part") if uncounted else ():
        for key, *values in _row_totals(database, table, uncounted):
            if key in facts and key not in counters:
                facts[key] += values
    return {key: stamp_values(counters.get(key), *values) for key, values in facts.items()}


def _row_totals(database: sqlite3.Connection, table: str, keys: list[str]) -> list[tuple[str, ...]]:
    present = columns(database, table)
    if "session_id" not in present:
        return []
    watched = keys[:WATCHED_SESSIONS]
    edited = "total(time_updated)" if "time_updated" in present else "total(length(data))"
    among = f"WHERE session_id IN ({', '.join('?' * len(watched))})"
    rows = database.execute(
        f"SELECT session_id, count(*), {edited} FROM {table} {among} GROUP BY 1", watched
    ).fetchall()
    if len(keys) > len(watched) and table.endswith("message"):  # Counting needs only a small index.
        rows += database.execute(f"SELECT session_id, count(*) FROM {table} GROUP BY 1")
    return rows


def in_storage(store: Store) -> dict[str, int]:
    """Two looks for each session: at its file, and at its folder of messages."""
    stamps = {}
    recently = time.time() - _REPLY_SECONDS
    failures: list[SkippedStore] = []
    for path, stamp in walk(store, os.path.join(store.path, "session"), (".json",), failures).items():
        key = path.rpartition(os.sep)[2].removesuffix(".json")
        messages = f"{store.path}{os.sep}message{os.sep}{key}"
        try:
            info = os.stat(messages)
        except OSError:
            stamps[key] = stamp
            continue
        reply = _stamp_last_message(store.path, messages) if info.st_mtime > recently else 0
        stamps[key] = hash((stamp, info.st_mtime_ns, info.st_ctime_ns, reply))
    if failures:  # A locator does not name the project's folder, so the whole store has to count as unlisted.
        raise UnreadableError(f"{failures[0]['path']}: {failures[0]['error']}")
    return stamps


def _stamp_last_message(storage: str, messages: str) -> int:
    paths = []
    for name in names_in(messages, ".json")[-1:]:
        parts = os.path.join(storage, "part", name.removesuffix(".json"))
        paths = [os.path.join(messages, name), *(os.path.join(parts, part) for part in names_in(parts, ".json"))]
    return stamp_files(*paths)
