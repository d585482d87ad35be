"""The project of an editor's chat. Each release of Cursor has noted it somewhere else."""

from __future__ import annotations

import functools
import os

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json, Session, Store
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import stamp_database
from dejavu._sources.agents.cursor.editor_listing import databases_in
from dejavu._sources.agents.cursor.projects import project_path
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.workspaces import path_of, place_in_workspace

_LISTS = """
    SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = 'composer.composerData'
    OR (key >= 'workbench.panel.composerChatViewPane' AND key < 'workbench.panel.composerChatViewPane/')
"""
_PANE = "workbench.panel.aichat.view."


def place_chat(session: Session, database: str, chat: Json, bubbles: list[Json]) -> None:
    folder = os.path.dirname(database)
    workspaces = os.path.join(os.path.dirname(folder), "workspaceStorage")
    named = fields_of(chat.get("workspaceIdentifier"))
    if os.path.basename(folder) != "globalStorage":
        place_in_workspace(session, folder)
    elif named:
        place_in_workspace(session, os.path.join(workspaces, os.path.basename(text_of(named.get("id")))))
    elif bubbles:
        paths = databases_in(Store(session.source, workspaces))
        owners = _workspaces_by_chat(tuple((path, stamp_database(path)) for path in paths))
        if owner := owners.get(session.parent or session.id):
            place_in_workspace(session, owner)
    session.cwd = path_of(named.get("uri")) or session.cwd or next(filter(None, map(_folder_in, bubbles)), "")


@functools.lru_cache(maxsize=1)
def _workspaces_by_chat(databases: tuple[tuple[str, int], ...]) -> dict[str, str]:
    """Given with their stamps, so that a first index opens each database once, and a later change is seen."""
    owners: dict[str, str] = {}
    for path, _ in databases:
        try:
            with ReadOnlyDatabase(path) as database:
                records = [fields_of(parsed_if_json(value)) for (value,) in database.execute(_LISTS)]
        except UnreadableError:  # The listing of that database reports it.
            continue
        for record in records:
            chats = [fields_of(chat).get("composerId") for chat in items_of(record.get("allComposers"))]
            chats += items_of(record.get("selectedComposerIds"))
            chats += [key.removeprefix(_PANE) for key in record if key.startswith(_PANE)]
            owners |= dict.fromkeys(map(text_of, chats), os.path.dirname(path))
    return owners


def _folder_in(bubble: Json) -> str:
    for uri in items_of(bubble.get("workspaceUris")):
        return path_of(uri)
    folder = text_of(bubble.get("workspaceProjectDir"))
    return project_path(folder) if "/.cursor/projects/" in folder.replace("\\", "/") else folder
