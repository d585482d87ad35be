"""What a Cursor transcript leaves out: its title, its start, and the true path of its project."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator

from dejavu._base.disk import subfolders
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json, Session
from dejavu._base.sqlite import ReadOnlyDatabase
from dejavu._base.times import from_epoch_ms
from dejavu._sources.agents.cursor import CHAT_DATABASE, chat_folders
from dejavu._sources.base import MALFORMED
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import loads

_PUNCTUATION = re.compile(r"[^A-Za-z0-9]+")


def describe(session: Session) -> None:
    chat = session.parent or session.id
    project = next((folder for folder in chat_folders(session.store) if os.path.isdir(os.path.join(folder, chat))), "")
    slug = session.locator[len(session.store.path) + 1 :].partition(os.sep)[0]
    session.cwd = _project_path(slug, os.path.basename(project))
    if project and not session.subagent:
        facts = _facts(os.path.join(project, chat, CHAT_DATABASE))
        session.title = "" if facts.get("name") == "New Agent" else text_of(facts.get("name"))
        session.started = from_epoch_ms(facts.get("createdAt"))


def _facts(path: str) -> Json:
    try:
        with ReadOnlyDatabase(path) as database:
            values = database.execute("SELECT CAST(value AS TEXT) FROM meta").fetchall()
    except UnreadableError:
        return {}
    for (value,) in values:
        try:
            if facts := fields_of(loads(bytes.fromhex(value))):
                return facts
        except MALFORMED:
            pass
    return {}


def _project_path(slug: str, digest: str) -> str:
    """The path that a slug stands for: the one with that MD5, or without a digest the only such folder."""
    folders = list(_folders_named(os.sep, _slug(slug)))
    if not digest:
        return folders[0] if len(folders) == 1 else ""
    guesses = [*folders, os.sep + slug.replace("-", os.sep)]
    return next((path for path in guesses if _md5(path) == digest), "")


def _folders_named(folder: str, rest: str) -> Iterator[str]:
    for name in subfolders(folder):
        slug = _slug(name)
        if slug and rest == slug:
            yield os.path.join(folder, name)
        elif slug and rest.startswith(slug + "-"):
            yield from _folders_named(os.path.join(folder, name), rest[len(slug) + 1 :])


def _slug(name: str) -> str:
    return _PUNCTUATION.sub("-", name).strip("-")


def _md5(path: str) -> str:
    return hashlib.md5(os.fsencode(path), usedforsecurity=False).hexdigest()
