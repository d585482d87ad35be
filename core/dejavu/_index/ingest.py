"""Reading a batch of changed sessions into the index, in one transaction. Workers run this too."""

from __future__ import annotations

import marshal

from dejavu._base.errors import DamagedIndexError, UnreadableError, reason
from dejavu._base.model import Session
from dejavu._base.projects import linked_repository
from dejavu._base.readonly import OpenDatabases
from dejavu._index.blocks import COMPRESSED, GROW_BELOW_BYTES, STORED_CHANNELS, Codec
from dejavu._index.database import IndexErrors, Transaction, connect, restored, stored
from dejavu._index.events import EventLog
from dejavu._index.packing import in_filling_order
from dejavu._index.plan import Change
from dejavu._index.rows import SELECT_SESSIONS, delete_text, save_session, session_from
from dejavu._index.sink import IndexSink
from dejavu._sources import faults
from dejavu._sources.base import MALFORMED, MustRereadError
from dejavu._sources.decoding import has_msgspec
from dejavu._sources.reading import read_screened

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

    from dejavu._base.results import SkippedStore

#: Finished sessions are committed when they hold this much, if the batch has not ended first.
_COMMIT_BYTES = 64 << 20
INSERT_BLOCK = "INSERT INTO {} VALUES (NULL, ?, ?, ?, ?)"


class _Read:
    """One session, read and waiting to be written."""

    def __init__(self, change: Change, sink: IndexSink) -> None:
        self.change = change
        self.sink = sink
        self.depth = change.depth
        self.cursor: Any = None
        #: For a tail: the stamp that it follows, and the blocks that it has taken in.
        self.follows: int | None = None
        self.replaces: list[tuple[str, int]] = []
        #: For the stub of an excluded session: its id and part.
        self.excluded: tuple[str, str] | None = None


def ingest_in_worker(batch: tuple[str, list[Change]]) -> list[SkippedStore]:
    path, changes = batch
    with IndexErrors(path):
        connection = connect(path)
        try:
            connection.execute("PRAGMA wal_autocheckpoint = 0")  # The parent, which is idle, waits for the disk.
            connection.execute("PRAGMA cache_size = 256")  # Holds a batch, so that no page is written twice.
            return ingest(connection, path, changes)
        finally:
            connection.close()


def ingest(connection: sqlite3.Connection, path: str, changes: list[Change]) -> list[SkippedStore]:
    """Returns the sessions that could not be read. What the index had of those stays."""
    with OpenDatabases() as databases:
        return _ingest(connection, path, changes, databases)


def _ingest(
    connection: sqlite3.Connection, path: str, changes: list[Change], databases: OpenDatabases
) -> list[SkippedStore]:
    has_msgspec(sum(change.work for change in changes))
    codec = Codec()
    problems = []
    waiting: list[_Read] = []
    waiting_bytes = 0
    for change in changes:
        try:
            read = _read_tail(connection, path, codec, change) or _read_whole(path, codec, change, databases)
        except FileNotFoundError:  # Deleted since the listing; the next one drops it.
            continue
        except (OSError, UnreadableError, MemoryError) as error:
            problems.append(change.store.problem(reason(error), change.locator))
            continue
        except MALFORMED as error:
            problems.append(change.store.problem(faults.describe(error), change.locator))
            continue
        if change.store.exclusions and _is_excluded(connection, session := read.sink.session):
            read = _Read(change, IndexSink(Session(change.store, change.locator), codec, path, change.depth))
            read.sink.session.stub = True  # Only that it was seen is kept.
            read.excluded = (session.id, session.part)
        read.sink.finish()
        waiting.append(read)
        waiting_bytes += read.sink.session.size
        if waiting_bytes > _COMMIT_BYTES:
            _write(connection, waiting)
            waiting = []
            waiting_bytes = 0
    _write(connection, waiting)
    return problems


def _is_excluded(connection: sqlite3.Connection, session: Session) -> bool:
    from dejavu._index.expulsion import is_kin

    return session.store.exclusions.cover(session) or is_kin(connection, session)


def _read_whole(path: str, codec: Codec, change: Change, databases: OpenDatabases, detailed: bool = False) -> _Read:
    read = _Read(change, IndexSink(Session(change.store, change.locator), codec, path, change.depth))
    read.sink.databases = databases
    read.sink.detailed = detailed
    try:
        read.cursor = read_screened(read.sink)
    except MustRereadError:  # A call is excluded, and only its id leads to its result.
        if detailed:
            raise
        read = _read_whole(path, codec, change, databases, detailed=True)
        read.cursor = None
    return read


def _read_tail(connection: sqlite3.Connection, path: str, codec: Codec, change: Change) -> _Read | None:
    query = "SELECT depth, abandoned, events, cursor FROM cursors WHERE session = ? AND cursor NOT NULL"
    saved = change.row and connection.execute(query, (change.row,)).fetchone()
    if not saved:
        return None
    session = session_from(
        change.store, connection.execute(f"{SELECT_SESSIONS} WHERE row = ?", (change.row,)).fetchone()
    )
    depth, *marshalled = saved  # It is ahead of its store's while `deepening` is under way.
    read = _Read(change, IndexSink(session, codec, path, depth))
    read.depth = depth
    read.follows = session.stamp
    try:
        read.sink.abandoned, events, cursor = map(marshal.loads, marshalled)
        read.sink.events = EventLog(*events)
    except (ValueError, EOFError, TypeError) as error:
        raise DamagedIndexError(str(error)) from error
    reopened = {}
    for channel in STORED_CHANNELS:
        newest = f"SELECT max(id) FROM {channel} WHERE session = ?"
        query = f"SELECT id, form, text, entries FROM {channel} WHERE id = ({newest}) AND length(text) < ?"
        last = connection.execute(query, (change.row, GROW_BELOW_BYTES)).fetchone()
        if last and not last[1] & COMPRESSED:
            block = read.sink.open[channel] = codec.unpack(*last[1:])
            reopened[channel] = (last[0], block, len(block.texts))
    try:
        read.cursor = read_screened(read.sink, cursor)
    except MustRereadError:
        return None
    for channel, (block_id, block, count) in reopened.items():
        if len(block.texts) > count or read.sink.open[channel] is not block:
            read.replaces.append((channel, block_id))
        else:
            block.texts.clear()  # Nothing was added, so the stored block stands.
    return read


def _write(connection: sqlite3.Connection, reads: list[_Read]) -> None:
    if not reads:
        return
    with Transaction(connection):
        sinks = [read.sink for read in reads if _write_session(connection, read)]
        for channel in STORED_CHANNELS:
            sessions = [[(sink.session.row, *packed) for packed in sink.held[channel]] for sink in sinks]
            connection.executemany(INSERT_BLOCK.format(channel), in_filling_order(sessions))


def _write_session(connection: sqlite3.Connection, read: _Read) -> bool:
    """All but the blocks that its sink still holds. False if it is out of date already."""
    change = read.change
    session = read.sink.session
    query = "SELECT row, stamp FROM sessions WHERE store = ? AND locator = ?"
    row, stamp = connection.execute(query, (change.store_row, stored(change.locator))).fetchone() or (0, None)
    is_inferred = not read.excluded and _keep_repository(connection, row, session)
    depth = connection.execute("SELECT depth FROM stores WHERE row = ?", (change.store_row,)).fetchone()
    if depth != (change.depth,) or read.follows not in (None, stamp):
        return False  # This is the worker of a killed process, or one such got there first.
    if read.follows is None:
        if row:
            delete_text(connection, row)
        connection.execute("UPDATE stores SET labels_stamp = NULL WHERE row = ?", (change.store_row,))
    for channel, block_id in read.replaces:
        connection.execute(f"DELETE FROM {channel} WHERE id = ?", (block_id,))
    session.row = row
    session.stamp = change.stamp
    save_session(connection, change.store_row, session)
    if is_inferred:
        connection.execute("UPDATE sessions SET is_inferred = 1 WHERE row = ?", (session.row,))
    if read.excluded:
        from dejavu._index.expulsion import note_excluded

        note_excluded(connection, session.row, session.source, *read.excluded)
    for channel, packed in read.sink.spilled():
        connection.execute(INSERT_BLOCK.format(channel), (session.row, *packed))
    cursor = None if read.cursor is None else marshal.dumps(read.cursor)
    events = marshal.dumps((read.sink.events.positions, read.sink.events.joins))
    abandoned = marshal.dumps(read.sink.abandoned)
    connection.execute(
        "REPLACE INTO cursors VALUES (?, ?, ?, ?, ?)", (session.row, read.depth, abandoned, events, cursor)
    )
    return True


def _keep_repository(connection: sqlite3.Connection, row: int, session: Session) -> bool:
    """A worktree's link goes with it, so it is noted now. True if all we have is what `link_repositories` inferred."""
    if linked := linked_repository(session.cwd):
        session.repository = linked
        return False
    query = "SELECT repository, is_inferred FROM sessions WHERE row = ? AND cwd = ?"
    saved, is_inferred = connection.execute(query, (row, stored(session.cwd))).fetchone() or ("", False)
    session.repository = session.repository or restored(saved)
    return bool(is_inferred) and session.repository == restored(saved)
