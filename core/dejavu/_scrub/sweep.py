"""Searching files for a text: their bytes, and whatever those decode to."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from dejavu._errors import UnreadableError, reason
from dejavu._scrub.streams import ZSTD_MAGIC, content_chunks, open_regular, raw_chunks, unpacked
from dejavu._sources.database import ReadOnlyDatabase, columns

if TYPE_CHECKING:
    from dejavu._environment import Environment
    from dejavu._scrub.finder import Finder

SEARCHING = "Searching for copies"
#: Where a file holds the text: in what its owner reads, or only in a database's free pages and journals.
IN_CONTENT, IN_LEFTOVERS = "content", "leftovers"
JOURNALS = ("-wal", "-journal")
_SQLITE_MAGIC = b"SQLite format 3\0"
_BATCH_BYTES = 32 << 20
_ROWS_AT_ONCE = 64


class Searched(NamedTuple):
    path: str
    finder: Finder
    #: Of a database, the tables that are not read.
    private_tables: tuple[str, ...] = ()


class Sighting(NamedTuple):
    where: str
    #: Why the file could not be searched, in which case `where` is empty.
    error: str = ""


def files_below(root: str, problems: dict[str, str]) -> Iterator[str]:
    """Every regular file at or below a path, but for a database's journals. Linked folders are followed once."""
    pending, seen = [root], set()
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


def sweep(env: Environment, files: Sequence[Searched], isolated: bool = False) -> dict[str, Sighting]:
    """The files that hold their finder's text, and those that could not be searched.

    Closing a database's file drops every SQLite lock that the process has on it. A process that may have one open in
    another thread must ask for `isolated`, which leaves the work to other processes.
    """
    batches: list[list[Searched]] = [[]]
    filled = 0
    for file in files:
        if filled > _BATCH_BYTES:
            batches.append([])
            filled = 0
        if file.finder:
            batches[-1].append(file)
            filled += _size(file.path)
    results: Iterable[tuple[list[Searched], dict[str, Sighting]]]
    if batches[0] and (isolated or (len(batches) > 2 and env.workers > 1)):
        from dejavu._parallel import run_batches

        results = run_batches(search_batch, batches, env.workers)
    else:
        results = ((batch, search_batch(batch)) for batch in batches)
    found: dict[str, Sighting] = {}
    done = 0
    for batch, sightings in results:
        found |= sightings
        done += len(batch)
        env.report(SEARCHING, done, len(files))
    return found


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def search_batch(files: list[Searched]) -> dict[str, Sighting]:
    found = {}
    for file in files:
        try:
            if where := _search(file):
                found[file.path] = Sighting(where)
        except FileNotFoundError:
            pass
        except (OSError, UnreadableError) as error:
            found[file.path] = Sighting("", reason(error))
    return found


def _search(file: Searched) -> str:
    path, finder, private_tables = file
    with open_regular(path) as opened:
        is_database = opened.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC
    if not is_database:
        return IN_CONTENT if finder.is_in_stream(content_chunks(path)) else ""
    with ReadOnlyDatabase(path) as database:
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'"
        tables = [name for (name,) in database.execute(listed) if name not in private_tables]
        if any(finder.is_in_stream(table_content(database, table)) for table in tables):
            return IN_CONTENT
    files = [path, *(path + ending for ending in JOURNALS if os.path.exists(path + ending))]
    return IN_LEFTOVERS if any(finder.is_in_stream(raw_chunks(name)) for name in files) else ""


def table_content(database: sqlite3.Connection, table: str) -> Iterator[bytes]:
    """Row by row, since a long value is cut into pages."""
    values = ", ".join(f"CAST({quoted(name)} AS BLOB)" for name in columns(database, table))
    rows = database.execute(f"SELECT {values} FROM {quoted(table)}")
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        cells = [cell for row in some for cell in row if cell]
        yield b"\n".join([*cells, b""])
        for cell in cells:
            if cell.startswith(ZSTD_MAGIC):
                try:
                    yield from unpacked([cell], "zstd")
                except UnreadableError:
                    pass  # It only began like zstd.


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
