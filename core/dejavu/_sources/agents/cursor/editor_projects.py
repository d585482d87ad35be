"""The project of an editor's chat. Each release of Cursor has noted it somewhere else."""

from __future__ import annotations

import functools
import os

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json, Session
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import stamp_database
from dejavu._sources.agents.cursor.editor_databases import databases_in, value_of, workspaces_beside
from dejavu._sources.agents.cursor.projects import project_path
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.database import stamp_values
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.workspaces import path_of, place_in_workspace, stamp_workspace

_LISTS = """
    SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = 'composer.composerData'
    OR (key >= 'workbench.panel.composerChatViewPane' AND key < 'workbench.panel.composerChatViewPane/')
"""
_HEADERS = "composer.composerHeaders"
_PANE = "workbench.panel.aichat.view."


class Workspaces:
    """Which folder of `workspaceStorage` each chat of a database belongs to."""

    def __init__(self, database: str) -> None:
        self._database = database
        self._storage = workspaces_beside(database)
        self._stamp_of = functools.cache(stamp_workspace)

    @functools.cached_property
    def _owners(self) -> dict[str, str]:
        return _workspaces_by_chat(tuple((path, stamp_database(path)) for path in databases_in(self._storage)))

    @functools.cached_property
    def _headers(self) -> dict[str, Json]:
        return _identifiers_by_chat(self._database, stamp_database(self._database))

    def identifier(self, chat: str, own: Json) -> Json:
        """The chat's `workspaceIdentifier`. For a chat from before Cursor 3, only the list of headers has it."""
        return own or self._headers.get(chat, {})

    def of(self, chat: str, named: Json) -> str:
        """`named` is the chat's `workspaceIdentifier`. Returns "" if no workspace claims it."""
        folder = os.path.dirname(self._database)
        if os.path.basename(folder) != "globalStorage":
            return folder
        if named:
            return os.path.join(self._storage.path, os.path.basename(text_of(named.get("id"))))
        return self._owners.get(chat, "")

    def stamp(self, chat: str, named: Json) -> int:
        listed = {} if named else self.identifier(chat, named)
        stamp = self._stamp_of(folder) if (folder := self.of(chat, named or listed)) else 0
        return stamp_values(stamp, listed) if listed else stamp


def place_chat(session: Session, database: str, chat: Json, bubbles: list[Json]) -> None:
    workspaces, owner = Workspaces(database), session.parent or session.id
    named = workspaces.identifier(owner, fields_of(chat.get("workspaceIdentifier")))
    if (named or bubbles) and (workspace := workspaces.of(owner, named)):
        place_in_workspace(session, workspace)
    session.cwd = path_of(named.get("uri")) or session.cwd or next(filter(None, map(_folder_in, bubbles)), "")
    session.roots += tuple({path_of(uri) for bubble in bubbles for uri in items_of(bubble.get("workspaceUris"))})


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


@functools.lru_cache(maxsize=1)
def _identifiers_by_chat(path: str, _stamp: int) -> dict[str, Json]:
    try:
        with ReadOnlyDatabase(path) as database:
            record = fields_of(parsed_if_json(value_of(database, "ItemTable", _HEADERS) or ""))
    except UnreadableError:  # The listing reports it.
        return {}
    headers = map(fields_of, items_of(record.get("allComposers")))
    return {text_of(header.get("composerId")): fields_of(header.get("workspaceIdentifier")) for header in headers}


def _folder_in(bubble: Json) -> str:
    for uri in items_of(bubble.get("workspaceUris")):
        return path_of(uri)
    folder = text_of(bubble.get("workspaceProjectDir"))
    return project_path(folder) if "/.cursor/projects/" in folder.replace("\\", "/") else folder
