"""Fetching one session from OpenCode's JSON storage: a file for the session, each message and each part."""

from __future__ import annotations

import os
from collections.abc import Iterator

from dejavu._base.disk import side_bytes, subfolders
from dejavu._base.errors import UnreadableError
from dejavu._sources.agents.opencode.reader import OpenCodeReader, Row
from dejavu._sources.content import count_of, fields_of
from dejavu._sources.decoding import parsed_if_json, side_document
from dejavu._sources.sink import Sink


def read_storage(storage: str, sink: Sink) -> None:
    session = sink.session
    projects = os.path.join(storage, "session")
    name = os.path.basename(session.id) + ".json"
    paths = (os.path.join(projects, project, name) for project in [*subfolders(projects), ""])
    path = next(filter(os.path.exists, paths), None)
    if path is None:
        raise UnreadableError("no such session")
    info = side_document(path)
    if not info:
        session.broken += 1
    reader = OpenCodeReader(
        sink,
        title=info.get("title"),
        folder=info.get("directory"),
        parent=info.get("parentID"),
        revert=info.get("revert"),
        permission=info.get("permission"),
    )
    project = os.path.join(storage, "project", os.path.basename(os.path.dirname(path)) + ".json")
    reader.belongs_to(side_document(project).get("worktree"))
    messages = _rows(os.path.join(storage, "message", name.removesuffix(".json")))
    for created, row in sorted((_created(row), row) for row in messages):
        reader.v1_message(row, created, _rows(os.path.join(storage, "part", row[0])))
    reader.finish()


def _rows(folder: str) -> Iterator[Row]:
    """A folder's files in the order of their ids. One that cannot be read counts as broken."""
    try:
        names = sorted(name for name in os.listdir(folder) if name.endswith(".json"))
    except FileNotFoundError:
        return
    for name in names:
        yield name.removesuffix(".json"), side_bytes(os.path.join(folder, name))


def _created(row: Row) -> int:
    message = parsed_if_json((row[1] or b"").decode("utf-8", "replace"))
    return count_of(fields_of(fields_of(message).get("time")).get("created"))
