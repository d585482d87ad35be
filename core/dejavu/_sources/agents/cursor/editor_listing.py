"""Finding the chats in the editor's databases. These hold its credentials too, so only the chats' keys are read."""

from __future__ import annotations

import os

import stringzilla as sz

from dejavu._base.disk import subfolders
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import Json, Store
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns, require_columns
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.database import join_locator, stamp_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.results import SkippedStore

DATABASE = "state.vscdb"
#: In `ItemTable`: all of a workspace's chats, from before each had keys of its own.
TABS_KEY = "workbench.panel.aichat.view.aichat.chatdata"
#: A range, unlike LIKE, is answered from the table's index. `;` follows `:`.
_CHATS = """
    SELECT substr(key, 14), CAST(value AS BLOB),
        (SELECT count(*) FROM cursorDiskKV AS bubble
         WHERE bubble.key > 'bubbleId:' || substr(chat.key, 14) || ':'
         AND bubble.key < 'bubbleId:' || substr(chat.key, 14) || ';')
    FROM cursorDiskKV AS chat WHERE key > 'composerData:' AND key < 'composerData;'
"""


def databases_in(store: Store) -> list[str]:
    if store.path.endswith(".vscdb"):
        return [store.path]
    return [f"{store.path}{os.sep}{name}{os.sep}{DATABASE}" for name in subfolders(store.path)]


def list_chats(store: Store, problems: list[SkippedStore]) -> dict[str, int]:
    found: dict[str, int] = {}
    for path in filter(os.path.exists, databases_in(store)):
        try:
            with ReadOnlyDatabase(path) as database:
                found |= {join_locator(store.source, path, key): stamp for key, stamp in _stamps(database).items()}
        except UnreadableError as error:
            problems.append(store.problem(reason(error), path))
    return found


def _stamps(database: sqlite3.Connection) -> dict[str, int]:
    """Cursor writes a chat's own record again whenever a reply ends, so its messages need only be counted."""
    if not columns(database, "cursorDiskKV"):
        require_columns(database, "ItemTable", "key", "value")
    stamps = {key: stamp_values(tab) for key, tab in tabs_in(database).items()}
    if columns(database, "cursorDiskKV"):
        for key, value, bubbles in database.execute(_CHATS):
            stamps[key] = hash((sz.hash(value or b""), bubbles))
    return stamps


def value_of(database: sqlite3.Connection, table: str, key: str) -> str | None:
    """None if there is no such key, and "" if its value is null."""
    query = f"SELECT coalesce(CAST(value AS TEXT), '') FROM {table} WHERE key = ?"
    row = database.execute(query, (key,)).fetchone() if columns(database, table) else None
    return row[0] if row else None


def tabs_in(database: sqlite3.Connection) -> dict[str, Json]:
    if not (value := value_of(database, "ItemTable", TABS_KEY)):
        return {}
    from dejavu._sources.decoding import parsed_if_json

    record = parsed_if_json(value)
    if not isinstance(record, dict):
        raise UnreadableError("its older chats are not valid JSON")
    tabs = map(fields_of, items_of(record.get("tabs")))
    return {tab["tabId"]: tab for tab in tabs if text_of(tab.get("tabId"))}
