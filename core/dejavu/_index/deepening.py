"""Adding tool output and reasoning to the index ahead of the first search in them, a little at a time.

It only adds blocks that no search reads yet, and reads without the writer's lock. So nobody waits for it, and it may be
killed at any moment. A search that comes before the end reads just the sessions that are left.
"""

from __future__ import annotations

import marshal
import os
import shutil
import sqlite3
from contextlib import closing
from itertools import chain

from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Session, Store
from dejavu._index.blocks import OUTPUT_CHANNELS, WITH_OUTPUT, Codec
from dejavu._index.database import IndexErrors, Transaction, identity, open_index, restored
from dejavu._index.exclusions import require_exclusions, screen_stores
from dejavu._index.ingest import INSERT_BLOCK
from dejavu._index.listing import StoreListings
from dejavu._index.maintenance import tune
from dejavu._index.query import ask_index
from dejavu._index.rows import number_list, store_rows
from dejavu._index.sink import IndexSink
from dejavu._index.stores import existing_stores
from dejavu._sources.base import MALFORMED, MustRereadError
from dejavu._sources.decoding import has_msgspec
from dejavu._sources.reading import read_screened

#: The first search reads a smaller history in about a second, and most people never search output.
WORTH_PREPARING_BYTES = 100 << 20
#: About a third of a second's reading.
STEP_BYTES = 32 << 20
#: Output more than doubles the index, and nobody has asked for it, so this many times the index's size must be free.
_ROOM = 4


def prepare_output(env: Environment, after: int = 0) -> int | None:
    """One step, over the sessions after a row. Returns the row to go on after, or None when there is no more to do."""
    path = env.index_path
    if not identity(path) or not _has_room(path):
        return None
    stores = existing_stores(env)
    with IndexErrors(path), closing(open_index(path)) as connection:
        require_exclusions(env, connection)
        screen_stores(connection, stores, env.home)
        by_row = store_rows(connection, stores)
        if not _is_due(connection, by_row):
            return None
        if last := _step(connection, path, by_row, after):
            return last
    ask_index(env, StoreListings(env, stores), lambda _: None, depth=WITH_OUTPUT)  # Reads what changed meanwhile.
    tune(env)
    return None


def _has_room(path: str) -> bool:
    return shutil.disk_usage(os.path.dirname(os.path.realpath(path))).free >= _ROOM * os.path.getsize(path)


def _is_due(connection: sqlite3.Connection, stores: dict[int, Store]) -> bool:
    shallow = f"SELECT 1 FROM stores WHERE depth < {WITH_OUTPUT} AND row IN ({number_list(stores)})"
    if not connection.execute(shallow).fetchone():
        return False
    return bool(connection.execute("SELECT total(size) FROM sessions").fetchone()[0] >= WORTH_PREPARING_BYTES)


def _step(connection: sqlite3.Connection, path: str, stores: dict[int, Store], after: int) -> int:
    """The last row that it tried; 0 if none was left."""
    query = f"""SELECT row, store, locator, stamp, size FROM sessions JOIN cursors ON session = row
        WHERE row > ? AND depth < {WITH_OUTPUT} AND NOT stub AND +store IN ({number_list(stores)})
        ORDER BY row LIMIT 500"""
    has_msgspec(STEP_BYTES)
    codec = Codec()
    reads = []
    last = done = 0
    for last, store, locator, stamp, size in connection.execute(query, (after,)).fetchall():
        sink = IndexSink(Session(stores[store], restored(locator)), codec, path, WITH_OUTPUT)
        try:
            cursor = read_screened(sink)
        except (OSError, UnreadableError, MemoryError, MustRereadError, *MALFORMED):
            continue  # Left to the refresh, which copes or reports it.
        sink.finish()
        reads.append((last, stamp, sink, cursor))
        if (done := done + size) >= STEP_BYTES:
            break
    if reads:
        with Transaction(connection):
            for row, stamp, sink, cursor in reads:
                if _is_as_indexed(connection, row, stamp, sink, cursor):
                    _add_output(connection, row, sink)
    return last


def _is_as_indexed(connection: sqlite3.Connection, row: int, stamp: int, sink: IndexSink, cursor: object) -> bool:
    """Otherwise the session has grown or was scrubbed, and its output would not fit the rest of its rows."""
    query = "SELECT events, cursor FROM cursors JOIN sessions ON session = row WHERE row = ? AND stamp = ?"
    saved = connection.execute(query, (row, stamp)).fetchone()
    read = [(sink.events.positions, sink.events.joins), cursor]
    return saved is not None and [value and marshal.loads(value) for value in saved] == read


def _add_output(connection: sqlite3.Connection, row: int, sink: IndexSink) -> None:
    for channel in OUTPUT_CHANNELS:  # Another process may have been first.
        connection.execute(f"DELETE FROM {channel} WHERE session = ?", (row,))
    held = [(channel, packed) for channel, blocks in sink.held.items() for packed in blocks]
    for channel, packed in chain(sink.spilled(), held):
        if channel in OUTPUT_CHANNELS:
            connection.execute(INSERT_BLOCK.format(channel), (row, *packed))
    connection.execute("UPDATE cursors SET depth = ? WHERE session = ?", (WITH_OUTPUT, row))
