"""The folder that a workspace of VS Code, or of an editor that derives from it, stands for."""

from __future__ import annotations

import os
import re

from dejavu._base.disk import stamp_files
from dejavu._base.model import Session
from dejavu._base.text.quoting import percent_decode
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import settings_document, side_document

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
    roots = [path] if record.get("folder") or not path else _folders_in(path)
    session.cwd = roots[0]
    session.roots += tuple(roots)
    if path and not (record.get("folder") and uri.startswith("file:")):
        session.resume_key = f"--{'folder' if record.get('folder') else 'file'}-uri={uri}"


def stamp_workspace(storage: str) -> int:
    """Changes when `place_in_workspace` may find other folders."""
    record = os.path.join(storage, "workspace.json")
    workspace_file = path_of(side_document(record).get("workspace"))
    return stamp_files(record, *filter(None, [workspace_file]))


def _folders_in(workspace_file: str) -> list[str]:
    """A file that is gone counts as lying in its project."""
    beside = workspace_file[: max(workspace_file.rfind("/"), workspace_file.rfind("\\"), 1)]
    folders = []
    for folder in map(fields_of, items_of(settings_document(workspace_file).get("folders"))):
        if path := text_of(folder.get("path")):
            folders.append(os.path.normpath(os.path.join(beside, path)))
        elif path := path_of(folder.get("uri")):
            folders.append(path)
    return folders or [beside]
