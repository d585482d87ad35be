"""Searching files for a text: their bytes, and whatever those decode to."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from dejavu._base.batches import in_batches
from dejavu._base.disk import read_file
from dejavu._base.environment import Environment
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns
from dejavu._base.text.finder import Finder
from dejavu._features.scrub.streams import (
    CHUNK_BYTES,
    ZSTD_MAGIC,
    line_runs,
    raw_chunks,
    searchable_chunks,
    unpacked,
)
from dejavu._sources.scrubbing import Scrubber

SEARCHING = "Searching for copies"
#: Where a file holds the text: in what its owner reads, or only in a database's free pages and journals.
IN_CONTENT = "content"
IN_LEFTOVERS = "leftovers"
JOURNALS = ("-wal", "-journal")
_SQLITE_MAGIC = b"SQLite format 3\0"


class SweptFile(NamedTuple):
    path: str
    finder: Finder
    #: Of a database, the tables that are not read.
    private_tables: tuple[str, ...] = ()
    #: If there are any, only the values of keys that start so are read.
    history_keys: tuple[str, ...] = ()

    @classmethod
    def by(cls, scrubber: Scrubber, path: str, finder: Finder) -> SweptFile:
        return cls(path, finder, scrubber.private_tables, scrubber.history_keys)


class SweepHit(NamedTuple):
    where: str
    #: Why the file could not be searched, in which case `where` is empty.
    error: str = ""


def files_below(root: str, problems: dict[str, str]) -> Iterator[str]:
    """Every regular file at or below a path, but for a database's journals. Linked folders are followed once."""
    pending = [root]
    seen = set()
    while pending:
        path = pending.pop()
        try:
            if os.path.isdir(path):
                if (real := os.path.realpath(path)) not in seen:
                    seen.add(real)
                    pending += sorted((os.path.join(path, name) for name in os.listdir(path)), reverse=True)
            elif os.path.isfile(path):
                name, dash, ending = path.rpartition("-")
                if dash + ending not in (*JOURNALS, "-shm") or not os.path.exists(name):
                    yield path
            elif os.path.exists(os.path.dirname(path)):
                os.lstat(path)  # Tells a folder that we may not enter from a file that is not there.
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            problems[path] = reason(error)


def sweep(env: Environment, files: Sequence[SweptFile], isolated: bool = False) -> dict[str, SweepHit]:
    """The files that hold their finder's text, and those that could not be searched.

    Closing a database's file drops every SQLite lock that the process has on it. A process that may have one open in
    another thread must ask for `isolated`, which leaves the work to other processes.
    """
    wanted = [file for file in files if file.finder]
    batches = in_batches(env, SEARCHING, search_batch, wanted, lambda file: file_size(file.path), isolated)
    return {path: hit for _, hits in batches for path, hit in hits.items()}


def file_size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def search_batch(files: list[SweptFile]) -> dict[str, SweepHit]:
    found = {}
    for file in files:
        try:
            if where := _search(file):
                found[file.path] = SweepHit(where)
        except FileNotFoundError:
            pass
        except (OSError, UnreadableError) as error:
            found[file.path] = SweepHit("", reason(error))
    return found


def _search(file: SweptFile) -> str:
    path = file.path
    finder = file.finder
    if not _is_database(path):
        return IN_CONTENT if finder.is_in_stream(searchable_chunks(path)) else ""
    with closing(_rows(file)) as rows:
        if finder.is_in_stream(rows):
            return IN_CONTENT
    if file.history_keys:  # Its raw pages hold the credentials too.
        return ""
    files = [path, *(path + ending for ending in JOURNALS if os.path.exists(path + ending))]
    return IN_LEFTOVERS if any(finder.is_in_stream(raw_chunks(name)) for name in files) else ""


def decoded_content(file: SweptFile) -> Iterator[bytes]:
    """What a file's owner can read in it, in pieces that cut no line."""
    return _rows(file) if _is_database(file.path) else line_runs(searchable_chunks(file.path))


def _is_database(path: str) -> bool:
    return read_file(path, len(_SQLITE_MAGIC)) == _SQLITE_MAGIC


def _rows(file: SweptFile) -> Generator[bytes, None, None]:
    with ReadOnlyDatabase(file.path) as database:
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'"
        for (table,) in database.execute(listed).fetchall():
            if file.history_keys:
                yield from _keyed_content(database, table, file.history_keys)
            elif table not in file.private_tables:
                yield from table_content(database, table)


def _keyed_content(database: sqlite3.Connection, table: str, starts: tuple[str, ...]) -> Iterator[bytes]:
    query = f"SELECT CAST(value AS BLOB) FROM {quoted(table)} WHERE key >= ?1 AND key < ?1 || char(1114111)"
    for start in starts if {"key", "value"} <= columns(database, table) else ():
        yield from (value + b"\n" for (value,) in database.execute(query, (start,)) if value)


def table_content(database: sqlite3.Connection, table: str) -> Iterator[bytes]:
    """Row by row, since a long value is cut into pages."""
    values = ", ".join(f"CAST({quoted(name)} AS BLOB)" for name in columns(database, table))
    gathered = bytearray()
    for row in database.execute(f"SELECT {values} FROM {quoted(table)}"):
        for cell in filter(None, row):
            gathered += _unpacked_if_zstd(cell) if cell.startswith(ZSTD_MAGIC) else cell
            gathered += b"\n"
        if len(gathered) >= CHUNK_BYTES:
            yield bytes(gathered)
            gathered.clear()
    yield bytes(gathered)


def _unpacked_if_zstd(cell: bytes) -> bytes:
    try:
        return b"".join(unpacked([cell], "zstd"))
    except UnreadableError:
        return cell


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
