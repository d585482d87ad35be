"""The store of vectors. It holds paths, hashes and numbers, and none of the notes' text.

A vector belongs to a space, which is a model and its size, so that trying another model loses none. A passage without
a row in `vectors` is pending in that space.
"""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.paths import below_home
from dejavu._base.userdata import UserData
from dejavu._sources.excluded import Exclusions

PENDING = "pending"
SUBMITTED = "submitted"
RETRY = "retry"
DONE = "done"
FAILED = "failed"
WITHHELD = "withheld"
#: Settings.
LOCAL_MODEL = "local_model"
LAST_SEARCH_ADVANCE = "last_search_advance"

_FORMAT_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    # `root` is the folder of projects or of pages. `digest` is empty for a file that is never sent.
    "CREATE TABLE files (path BLOB PRIMARY KEY, root BLOB NOT NULL, digest BLOB NOT NULL)",
    # An id is never used twice, so that a late vector cannot land on another passage.
    """CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT,
        path BLOB NOT NULL REFERENCES files ON DELETE CASCADE, hash BLOB NOT NULL, withheld INTEGER NOT NULL,
        UNIQUE (path, hash))""",
    "CREATE TABLE batches (name TEXT PRIMARY KEY, space TEXT NOT NULL, service TEXT NOT NULL, sent REAL NOT NULL)",
    # `vector` is little-endian 32-bit floats of length 1. A local model stores one for each part of a long passage.
    """CREATE TABLE vectors (passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE, space TEXT NOT NULL,
        state TEXT NOT NULL, batch TEXT, vector BLOB, PRIMARY KEY (passage, space))""",
)
#: A search would rather do without meaning than wait long.
VECTORS = UserData("vectors.sqlite", b"djVE", [_FORMAT_1], busy_seconds=5)


def read_setting(env: Environment, name: str) -> str:
    with VECTORS.read(env) as connection:
        row = connection.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return os.fsdecode(row[0]) if row else ""


def write_setting(env: Environment, name: str, value: str) -> None:
    with VECTORS.write(env) as connection:
        connection.execute("REPLACE INTO settings VALUES (?, ?)", (name, os.fsencode(value)))


def forget_excluded(env: Environment, exclusions: Exclusions) -> None:
    """A vector gives its text away in part, and can be made again from the note."""
    with VECTORS.read(env) as connection:
        files = [tuple(map(os.fsdecode, row)) for row in connection.execute("SELECT path, root FROM files")]
    projects = {path: below_home(os.path.dirname(path) + os.sep, root).split(os.sep)[0] for path, root in files}
    excluded = set(filter(exclusions.cover_key, set(projects.values())))
    if paths := [(os.fsencode(path),) for path, project in projects.items() if project in excluded]:
        with VECTORS.write(env) as connection:
            connection.executemany("DELETE FROM files WHERE path = ?", paths)


def passage_states(env: Environment, space: str) -> list[tuple[int, str, bytes, str]]:
    """Each passage's id, file, hash and state."""
    query = """SELECT id, path, hash, withheld, state FROM passages
        LEFT JOIN vectors ON passage = id AND space = ? ORDER BY id"""
    with VECTORS.read(env) as connection:
        return [
            (passage, os.fsdecode(path), digest, WITHHELD if withheld else state or PENDING)
            for passage, path, digest, withheld, state in connection.execute(query, (space,))
        ]


def set_states(env: Environment, space: str, state: str, vectors: dict[int, bytes | None], batch: str = "") -> int:
    """Returns for how many passages it did. The others have vanished meanwhile."""
    statement = "REPLACE INTO vectors SELECT id, ?, ?, ?, ? FROM passages WHERE id = ?"
    with VECTORS.write(env) as connection:
        rows = [(space, state, batch or None, vector, passage) for passage, vector in vectors.items()]
        return connection.executemany(statement, rows).rowcount if rows else 0
