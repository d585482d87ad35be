"""A chat of the CLI that exists only as its database: messages stored by their hash, and a root that orders them."""

from __future__ import annotations

import os
import re

from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import require_columns
from dejavu._sources.agents.cursor.chats import describe, facts_in, recorded_folder
from dejavu._sources.agents.cursor.reader import ROLES, Messages
from dejavu._sources.content import fields_of, output_text, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.sink import Sink
from dejavu._sources.unknown import note_unknown_records

#: The root is protobuf, and opens with the repeated field 1: the SHA-256 of each message.
_REFERENCE = b"\x0a\x20"
_REFERENCE_BYTES = 34
_WORKSPACE = re.compile(r"^Workspace Path: (.+)", re.M)


def read_blobs(sink: Sink) -> None:
    session = sink.session
    with ReadOnlyDatabase(session.locator) as database:
        require_columns(database, "blobs", "id", "data")
        facts = facts_in(database)
        query = "SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?"
        (root,) = database.execute(query, (text_of(facts.get("latestRootBlobId")),)).fetchone() or (b"",)
        query = (
            "SELECT id, CAST(data AS TEXT) FROM blobs WHERE substr(CAST(data AS BLOB), 1, 2) = x'7b22' ORDER BY rowid"
        )
        stored = dict(database.execute(query))
    describe(sink, facts)
    session.cwd = recorded_folder(os.path.dirname(session.locator))
    session.size = os.path.getsize(session.locator)
    messages = Messages(sink)
    seen = set()
    for position, key in enumerate(_in_order(list(stored), _references(root or b"")), 1):
        message = fields_of(parsed_if_json(stored.get(key)))
        if not message:
            session.broken += 1
        elif message.get("role") in ROLES:
            messages.tell(position, message["role"], message.get("content"), {"blobId": key})
            seen.add(key)
        if not session.cwd and (text := output_text(message.get("content"))).startswith("<user_info>"):
            found = _WORKSPACE.search(text)
            session.cwd = found[1].strip() if found else ""
    if root and not seen:
        note_unknown_records(session)


def _references(root: bytes) -> list[str]:
    keys = []
    for start in range(0, len(root), _REFERENCE_BYTES):
        if not root.startswith(_REFERENCE, start):
            break
        keys.append(root[start + len(_REFERENCE) : start + _REFERENCE_BYTES].hex())
    return keys


def _in_order(stored: list[str], current: list[str]) -> list[str]:
    """The root loses what a summary replaced. Nothing tells that from a rewind, so it is shown, before the rest."""
    listed = set(current)
    return [key for key in stored if key not in listed] + current
