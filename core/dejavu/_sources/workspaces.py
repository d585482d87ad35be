"""The folder that a workspace of VS Code, or of an editor that derives from it, stands for."""

from __future__ import annotations

import os
import re

from dejavu._base.model import Session
from dejavu._base.text.quoting import percent_decode
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import side_document

_URI = re.compile(r"([\w+.-]{2,})://([^/]*)(/.*)", re.S)


def path_of(uri: object) -> str:
    """The path in a URI, given as text or as the editor's object. That of a remote one is the other machine's."""
    if isinstance(uri, dict):
        return text_of(uri.get("fsPath") if uri.get("scheme", "file") == "file" else None) or _native(uri.get("path"))
    parts = _URI.fullmatch(text_of(uri))
    if not parts:
        return ""
    path = percent_decode(parts[3])
    if parts[1] == "file" and parts[2]:
        return f"//{percent_decode(parts[2])}{path}".replace("/", "\\")
    return _native(path)


def _native(path: object) -> str:
    text = text_of(path)
    return text[1:].replace("/", "\\") if text[2:3] == ":" else text


def place_in_workspace(session: Session, storage: str) -> None:
    """Set the session's folder from a folder of `workspaceStorage`, and what reopens it if the folder does not."""
    record = side_document(os.path.join(storage, "workspace.json"))
    uri = text_of(record.get("folder") or record.get("workspace"))
    path = path_of(uri)
    session.cwd = path if record.get("folder") or not path else _first_folder(path)
    if path and not (record.get("folder") and uri.startswith("file:")):
        session.resume_key = f"--{'folder' if record.get('folder') else 'file'}-uri={uri}"


def _first_folder(workspace_file: str) -> str:
    """A file with comments, or one that is gone, counts as lying in its project."""
    beside = workspace_file[: max(workspace_file.rfind("/"), workspace_file.rfind("\\"), 1)]
    for folder in items_of(side_document(workspace_file).get("folders")):
        if path := text_of(fields_of(folder).get("path")):
            return os.path.normpath(os.path.join(beside, path))
    return beside
