"""The vectors of sessions' passages.

They are a cache, but one that takes minutes to make, so they lie in the data folder and outlive a rebuild of the index.
A vector gives its text away in part, so whatever purges the index purges them too.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.files import remove_if_present
from dejavu._base.userdata import UserData
from dejavu._index.database import restored, stored

STORE = UserData(
    "session-vectors.sqlite",
    b"DJVE",
    [
        [
            "CREATE TABLE settings (name PRIMARY KEY, value)",
            "CREATE TABLE vectors (locator PRIMARY KEY, stamp, is_whole, digests, places, vectors)",
        ]
    ],
)
#: The model's folder, the space of its vectors, and the excluded projects that the vectors are known to be free of.
FOLDER = "folder"
SPACE = "space"
_EXCLUSIONS = "exclusions"


class SessionVectors(NamedTuple):
    locator: str
    #: The version of the session that was read, and whether all of its passages are here yet.
    stamp: int
    is_whole: bool
    #: For each passage: a hash of its text, and its message's place in the session's `EventLog`.
    digests: list[int]
    places: list[int]
    #: One signed byte for each dimension of each passage.
    vectors: bytes


def setting(connection: sqlite3.Connection, name: str) -> str:
    row = connection.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return restored(row[0]) if row else ""


def chosen_model(env: Environment) -> str:
    """The folder of the model that `index embed` chose, or ""."""
    if not STORE.exists(env):
        return ""
    with STORE.read(env) as connection:
        return setting(connection, FOLDER)


def choose_model(env: Environment, folder: str, space: str, exclusions: list[str]) -> None:
    """The vectors of any other model go, since they cannot be compared."""
    with STORE.write(env) as connection:
        if setting(connection, SPACE) != space:
            connection.execute("DELETE FROM vectors")
        _exclude(connection, exclusions)
        connection.executemany("REPLACE INTO settings VALUES (?, ?)", [(FOLDER, stored(folder)), (SPACE, space)])


def whole_versions(connection: sqlite3.Connection) -> set[tuple[str, int]]:
    rows = connection.execute("SELECT locator, stamp FROM vectors WHERE is_whole")
    return {(restored(locator), stamp) for locator, stamp in rows}


def load(connection: sqlite3.Connection, locator: str | None = None) -> list[SessionVectors]:
    """One session's, or all."""
    condition, parameters = ("1", []) if locator is None else ("locator = ?", [stored(locator)])
    rows = connection.execute(f"SELECT * FROM vectors WHERE {condition}", parameters)
    return [
        SessionVectors(restored(name), stamp, is_whole, json.loads(digests), json.loads(places), vectors)
        for name, stamp, is_whole, digests, places, vectors in rows
    ]


def save(connection: sqlite3.Connection, entry: SessionVectors) -> None:
    lists = json.dumps(entry.digests), json.dumps(entry.places)
    values = (stored(entry.locator), entry.stamp, entry.is_whole, *lists, entry.vectors)
    connection.execute("REPLACE INTO vectors VALUES (?, ?, ?, ?, ?, ?)", values)


def drop_others(connection: sqlite3.Connection, locators: Container[str]) -> None:
    gone = [row for row in connection.execute("SELECT locator FROM vectors") if restored(row[0]) not in locators]
    connection.executemany("DELETE FROM vectors WHERE locator = ?", gone)


def forget_vectors(env: Environment, locators: list[str]) -> None:
    """If the store cannot be written now, the next round of embedding drops them."""
    if STORE.exists(env):
        with suppress(DejavuError), STORE.write(env) as connection:
            connection.executemany("DELETE FROM vectors WHERE locator = ?", [(stored(name),) for name in locators])


def purge_vectors(env: Environment, clean: set[tuple[str, int]]) -> None:
    """Keep only the vectors of these locators with these stamps. A store that cannot be purged is deleted."""
    if not STORE.exists(env):
        return
    try:
        with STORE.write(env) as connection:
            rows = connection.execute("SELECT locator, stamp FROM vectors")
            drop_others(connection, {name for name, _ in clean & {(restored(name), stamp) for name, stamp in rows}})
    except DejavuError:
        delete_vectors(env)


def exclude_from_vectors(env: Environment, patterns: list[str]) -> None:
    if not STORE.exists(env):
        return
    try:
        with STORE.write(env) as connection:
            _exclude(connection, patterns)
    except DejavuError:
        delete_vectors(env)


def _exclude(connection: sqlite3.Connection, patterns: list[str]) -> None:
    """All go when a project is newly excluded: only reading the sessions again tells which are its."""
    if not set(patterns).issubset(json.loads(setting(connection, _EXCLUSIONS) or "[]")):
        connection.execute("DELETE FROM vectors")
    connection.execute("REPLACE INTO settings VALUES (?, ?)", (_EXCLUSIONS, json.dumps(patterns)))


def delete_vectors(env: Environment) -> None:
    for ending in ("-journal", ""):
        remove_if_present(STORE.path(env) + ending)
