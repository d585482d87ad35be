"""Finding the chats in the editor's databases. These hold its credentials too, so only the chats' keys are read."""

from __future__ import annotations

import os

import stringzilla as sz

from dejavu._base.errors import UnreadableError, reason
from dejavu._base.model import Json, Store
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns, require_columns, stamp_database
from dejavu._sources.agents.cursor.editor_databases import databases_in, value_of, workspaces_beside
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.database import join_locator, stamp_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from dejavu._base.results import SkippedStore

#: In `ItemTable`: all of a workspace's chats, from before each had keys of its own.
TABS_KEY = "workbench.panel.aichat.view.aichat.chatdata"
#: A range, unlike LIKE, is answered from the table's index. `;` follows `:`.
#: A message that is written again by replacing its row gets a new rowid.
_CHATS = """
    SELECT substr(key, 14), CAST(value AS BLOB),
        (SELECT count(*) || ' ' || sum(rowid) FROM cursorDiskKV AS bubble
         WHERE bubble.key > 'bubbleId:' || substr(chat.key, 14) || ':'
         AND bubble.key < 'bubbleId:' || substr(chat.key, 14) || ';'),
        CASE WHEN json_valid(CAST(value AS TEXT))
            THEN json_extract(CAST(value AS TEXT), '$.workspaceIdentifier', '$.subagentInfo.parentComposerId') END
    FROM cursorDiskKV AS chat WHERE key > 'composerData:' AND key < 'composerData;'
"""
#: One that is updated keeps its rowid, so the newest rows are read too. Reading all would take seconds.
_NEWEST_BUBBLES = """
    SELECT key, CAST(value AS BLOB) FROM cursorDiskKV WHERE rowid IN (
        SELECT rowid FROM cursorDiskKV WHERE key > 'bubbleId:' AND key < 'bubbleId;' ORDER BY +rowid DESC LIMIT 500)
"""


def stamp_store(store: Store) -> int:
    """The workspaces count for the global database too, since they say whose its chats are."""
    from dejavu._sources.workspaces import stamp_workspace

    workspaces = databases_in(workspaces_beside(store.path) if store.path.endswith(".vscdb") else store)
    databases = map(stamp_database, dict.fromkeys([*databases_in(store), *workspaces]))
    return hash((*databases, *(stamp_workspace(os.path.dirname(path)) for path in workspaces)))


def list_chats(store: Store, problems: list[SkippedStore]) -> dict[str, int]:
    found: dict[str, int] = {}
    for path in filter(os.path.exists, databases_in(store)):
        try:
            with ReadOnlyDatabase(path) as database:
                stamps = _stamps(database, path)
            found |= {join_locator(store.source, path, key): stamp for key, stamp in stamps.items()}
        except UnreadableError as error:
            problems.append(store.problem(reason(error), path))
    return found


def _stamps(database: sqlite3.Connection, path: str) -> dict[str, int]:
    from dejavu._sources.agents.cursor.editor_projects import Workspaces
    from dejavu._sources.decoding import parsed_if_json

    if not columns(database, "cursorDiskKV"):
        require_columns(database, "ItemTable", "key", "value")
    workspaces = Workspaces(path)
    stamps = {key: stamp_values(tab, workspaces.stamp(key, {})) for key, tab in tabs_in(database).items()}
    if columns(database, "cursorDiskKV"):
        for key, value, bubbles, placing in database.execute(_CHATS):
            named, parent = parsed_if_json(placing) or (None, None)
            workspace = workspaces.stamp(text_of(parent) or key, fields_of(named)) if value else 0
            stamps[key] = stamp_values(sz.hash(value or b""), bubbles, workspace)
        for key, value in database.execute(_NEWEST_BUBBLES):
            if (chat := key.split(":")[1]) in stamps:
                stamps[chat] = hash((stamps[chat], sz.hash(value or b"")))
    return stamps


def tabs_in(database: sqlite3.Connection) -> dict[str, Json]:
    if not (value := value_of(database, "ItemTable", TABS_KEY)):
        return {}
    from dejavu._sources.decoding import parsed_if_json

    record = parsed_if_json(value)
    if not isinstance(record, dict):
        raise UnreadableError("its older chats are not valid JSON")
    tabs = map(fields_of, items_of(record.get("tabs")))
    return {tab["tabId"]: tab for tab in tabs if text_of(tab.get("tabId"))}
