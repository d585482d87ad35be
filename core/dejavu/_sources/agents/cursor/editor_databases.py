"""Where the editor keeps its databases, and how a value is read from one."""

from __future__ import annotations

import os

from dejavu._base.disk import subfolders
from dejavu._base.model import Store
from dejavu._base.sqlite import columns

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

DATABASE = "state.vscdb"


def workspaces_beside(database: str) -> Store:
    return Store("cursor", os.path.join(os.path.dirname(os.path.dirname(database)), "workspaceStorage"))


def databases_in(store: Store) -> list[str]:
    if store.path.endswith(".vscdb"):
        return [store.path]
    return [f"{store.path}{os.sep}{name}{os.sep}{DATABASE}" for name in subfolders(store.path)]


def value_of(database: sqlite3.Connection, table: str, key: str) -> str | None:
    """None if there is no such key, and "" if its value is null."""
    query = f"SELECT coalesce(CAST(value AS TEXT), '') FROM {table} WHERE key = ?"
    row = database.execute(query, (key,)).fetchone() if columns(database, table) else None
    return row[0] if row else None
