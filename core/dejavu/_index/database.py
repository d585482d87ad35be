"""The index file: its tables, and how it is opened, created, recognised as ours and thrown away."""

from __future__ import annotations

import _sqlite3 as sqlite3  # The package around it adds only date adapters, and a twentieth to a search.
import os
from _thread import allocate_lock

from dejavu._base.errors import DamagedIndexError, IndexUnavailableError, reason
from dejavu._base.files import open_private, remove_if_present
from dejavu._base.model import Session
from dejavu._index.blocks import STORED_CHANNELS
from dejavu._index.lock import WriterLock, lock_path

#: Raise it when the tables change, and when a reader changes what it says of the same bytes.
FORMAT_VERSION = 15
APPLICATION_ID = 0x444A5649  # "DJVI"
#: The path of an index that lives only as long as its connection.
TEMPORARY = ""
#: Up to 128 MB it needs no disk, which may be just what is full.
TEMPORARY_SETTINGS = f"PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -{128 << 10}"
#: No text goes to a temporary file, and a log that one huge session has blown up shrinks again.
#: A scan reads each page once, so a larger cache would only be more memory to ask the system for.
_SETTINGS = f"""PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = {64 << 20};
    PRAGMA cache_size = 16"""
#: Large pages take fewer calls to read, and a search reads them all.
PAGE_BYTES = 32 << 10
#: Of the file of facts beside the index.
DERIVED_ENDING = ".derived"
_BUSY_SECONDS = 120
_MAGIC = b"SQLite format 3\0"

_SCHEMA = f"""
    CREATE TABLE state (generation INTEGER NOT NULL);
    INSERT INTO state VALUES (0);
    CREATE TABLE stores (row INTEGER PRIMARY KEY, source, path, stamp, labels_stamp, depth DEFAULT 0,
        UNIQUE (source, path));
    CREATE TABLE sessions (row INTEGER PRIMARY KEY AUTOINCREMENT, store, locator, stamp, credentials,
        {", ".join(Session.FACTS)}, is_inferred);
    CREATE INDEX sessions_with_credentials ON sessions (credentials) WHERE credentials != '';
    CREATE INDEX sessions_by_locator ON sessions (store, locator, stamp);
    CREATE INDEX sessions_by_size ON sessions (subagent, dialogue_chars, store, stub, messages);
    CREATE INDEX sessions_by_id ON sessions (id);
    CREATE INDEX subagents_by_parent ON sessions (parent) WHERE subagent;
    CREATE INDEX sessions_with_problems ON sessions (store) WHERE problem != '';
    CREATE TABLE exclusions (pattern);
    CREATE TABLE excluded_sessions (session INTEGER PRIMARY KEY, source, id, part);
    CREATE TABLE cursors (session INTEGER PRIMARY KEY, depth, abandoned, events, cursor);
""" + "".join(
    # A block never changes and its id is never used again, so what a scan found in it stays true.
    f"""
    CREATE TABLE {channel} (id INTEGER PRIMARY KEY AUTOINCREMENT, session, form, text, entries);
    CREATE INDEX {channel}_by_session ON {channel} (session);
    CREATE TABLE {channel}_bloom_filters (id INTEGER PRIMARY KEY, bits);
    CREATE TRIGGER {channel}_deleted AFTER DELETE ON {channel}
        BEGIN DELETE FROM {channel}_bloom_filters WHERE id = old.id; END;
    """
    for channel in STORED_CHANNELS
)


def connect(path: str) -> sqlite3.Connection:
    """A connection to an index that is known to exist. Transactions are explicit."""
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.executescript(TEMPORARY_SETTINGS if path == TEMPORARY else _SETTINGS)
    except BaseException:
        connection.close()
        raise
    return connection


def open_index(path: str) -> sqlite3.Connection:
    """Open the index, creating it if need be. Call it under `IndexErrors`."""
    if path == TEMPORARY:
        return _create(path)
    if not _has_header(path):
        with WriterLock(path):
            if not _has_header(path):
                _create_file(path)
                _has_header(path)  # Now, before any connection has a lock to lose.
    connection = connect(path)
    try:
        if connection.execute("PRAGMA user_version").fetchone()[0] != FORMAT_VERSION:
            raise DamagedIndexError("it has another format version")
    except BaseException:
        connection.close()
        raise
    return connection


def _create(path: str) -> sqlite3.Connection:
    connection = connect(path)
    connection.executescript(
        f"""PRAGMA page_size = {PAGE_BYTES}; BEGIN;
        PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; {_SCHEMA} COMMIT;"""
    )
    return connection


def _create_file(path: str) -> None:
    """Under another name first, so that nobody ever opens half an index."""
    draft = os.path.realpath(path) + ".new"
    _remove(draft)
    os.close(open_private(draft))
    connection = _create(draft)
    try:
        connection.execute("PRAGMA journal_mode = WAL")
    finally:
        connection.close()
    _remove(path)
    os.replace(draft, os.path.realpath(path))


#: Closing any descriptor of a file drops all of the process's SQLite locks on it, so each file is looked at once.
_recognised: set[tuple[str, int]] = set()
_recognising = allocate_lock()


def _has_header(path: str) -> bool:
    """Whether our index is there. Raises if something else is."""
    with _recognising:
        return _recognise(path)


def _recognise(path: str) -> bool:
    try:
        info = os.stat(path)
    except FileNotFoundError:
        return False
    if not os.path.isfile(path):
        raise IndexUnavailableError(f"the index {path} is not a regular file")
    if info.st_size and (path, info.st_ino) not in _recognised:
        with open(path, "rb") as file:
            header = file.read(72)
        if not header.startswith(_MAGIC) and (os.path.exists(lock_path(path)) or _has_our_name(path)):
            raise DamagedIndexError("it is not a database")
        if not header.startswith(_MAGIC) or int.from_bytes(header[68:]) != APPLICATION_ID:
            raise IndexUnavailableError(f"{path} is not a dejavu index, so it is left alone: choose another with --db")
        _recognised.add((path, info.st_ino))
    return info.st_size > 0


def _has_our_name(path: str) -> bool:
    return path.endswith(os.path.join(os.sep + "dejavu", "index.sqlite"))


def _remove(path: str) -> None:
    remove_if_present(path + DERIVED_ENDING)
    path = os.path.realpath(path)
    _recognised.difference_update([known for known in list(_recognised) if os.path.realpath(known[0]) == path])
    for ending in ("-journal", "-wal", "-shm", ""):
        remove_if_present(path + ending)


def identity(path: str) -> int:
    """Tells the index from one that has replaced it."""
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0


def discard(path: str, damaged: int | None = None) -> None:
    """Delete the index, unless another process has already replaced the one whose `identity` was `damaged`."""
    try:
        if not _has_header(path):
            return
    except DamagedIndexError:
        pass
    with WriterLock(path) as lock:
        if damaged is None or (identity(path) == damaged and not (lock.waited and _is_sound(path))):
            _remove(path)


def _is_sound(path: str) -> bool:
    try:
        with IndexErrors(path):
            connection = connect(path)
            try:
                checks = "SELECT * FROM pragma_user_version, pragma_quick_check(1)"
                return bool(connection.execute(checks).fetchone() == (FORMAT_VERSION, "ok"))
            finally:
                connection.close()
    except IndexUnavailableError:
        return False


class IndexErrors:
    """Words SQLite's and the system's errors about the index as ours."""

    def __init__(self, path: str) -> None:
        self._name = f"the index {path}" if path else "a temporary index"

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, sqlite3.DatabaseError) and not isinstance(error, sqlite3.ProgrammingError):
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or str(error).startswith(("no such", "Could not")):
                raise DamagedIndexError(f"{self._name} is damaged: {error}") from error
        if isinstance(error, (sqlite3.OperationalError, OSError)):
            raise IndexUnavailableError(f"cannot use {self._name}: {reason(error)}") from error


class Transaction:
    """A write that others see whole or not at all, and that tells them by raising the generation."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def __enter__(self) -> None:
        self._connection.execute("BEGIN IMMEDIATE")

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if error is None:
            self._connection.execute("UPDATE state SET generation = generation + 1")
            self._connection.execute("COMMIT")
        elif self._connection.in_transaction:
            self._connection.execute("ROLLBACK")


def stored(value: object) -> object:
    """A value for a column. A file name that is not valid UTF-8 is kept as bytes."""
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode("utf-8", "surrogatepass")
    return value


def restored(value: str | bytes) -> str:
    return value.decode("utf-8", "surrogatepass") if isinstance(value, bytes) else value
