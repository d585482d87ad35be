"""agy's titles, projects and parents, none of which is in a conversation's log."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator

from dejavu._base.disk import names_in, side_bytes, stamp_files
from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json, Store
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.sqlite import columns, selection
from dejavu._base.times import from_epoch_ms
from dejavu._sources.agents.agy import ANNOTATIONS, HISTORY, LAST_CONVERSATIONS, SUMMARIES
from dejavu._sources.content import items_of, text_of
from dejavu._sources.decoding import parsed_if_json, side_document
from dejavu._sources.files import path_in_uri
from dejavu._sources.lines import side_records

_HOUR_CHARS = len("2026-01-01T00")
_TITLE = re.compile(rb'\btitle:\s*"((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|x([0-9a-fA-F]{2})|(.))")


def read_labels(store: Store) -> dict[str, Json]:
    labels: dict[str, Json] = {}
    for conversation, name, value in _facts(store, os.path.dirname(store.path)):
        if isinstance(conversation, str) and value:
            labels.setdefault(conversation, {}).setdefault(name, value)
    return labels


def _facts(store: Store, root: str) -> Iterator[tuple[object, str, object]]:
    """(conversation, label, value), the most trusted first."""
    for name in names_in(os.path.join(root, ANNOTATIONS), ".pbtxt"):
        yield name.removesuffix(".pbtxt"), "title", _chosen_title(os.path.join(root, ANNOTATIONS, name))
    for conversation, title, preview, uris, parent in _summaries(os.path.join(root, SUMMARIES)):
        yield conversation, "title", text_of(title) or text_of(preview)
        roots = [path for uri in items_of(parsed_if_json(uris)) if (path := path_in_uri(text_of(uri)))]
        yield conversation, "cwd", roots and roots[0]
        yield conversation, "roots", tuple(roots[1:])
        yield conversation, "parent", text_of(parent)
        yield conversation, "subagent", bool(parent)
    for prompt in side_records(store, os.path.join(root, HISTORY)):
        yield prompt.get("conversationId"), "cwd", text_of(prompt.get("workspace"))
    for folder, conversation in side_document(os.path.join(root, LAST_CONVERSATIONS)).items():
        yield conversation, "cwd", folder


def folder_of_first_prompt(store: Store, prompt: str, timestamp: str) -> str:
    """The log of prompts names a conversation only from its second prompt, so the first is known by text and time."""
    path = os.path.join(os.path.dirname(store.path), HISTORY)
    sent = _unnamed_prompts(store.source, path, stamp_files(path)).get(prompt.strip(), [])
    return next((folder for time, folder in sent if time[:_HOUR_CHARS] == timestamp[:_HOUR_CHARS]), "")


@functools.lru_cache(maxsize=1)
def _unnamed_prompts(source: str, path: str, _version: int) -> dict[str, list[tuple[str, str]]]:
    prompts: dict[str, list[tuple[str, str]]] = {}
    for record in side_records(Store(source, path), path):
        if not record.get("conversationId"):
            sent = (from_epoch_ms(record.get("timestamp")), text_of(record.get("workspace")))
            prompts.setdefault(text_of(record.get("display")).strip(), []).append(sent)
    return prompts


def _summaries(path: str) -> list[tuple[object, ...]]:
    try:
        with ReadOnlyDatabase(path) as database:
            present = columns(database, "conversation_summaries")
            wanted = selection(
                present, "conversation_id", "title", "preview", "workspace_uris", "parent_conversation_id"
            )
            return database.execute(f"SELECT {wanted} FROM conversation_summaries").fetchall()
    except UnreadableError:
        return []


def _chosen_title(path: str) -> str:
    """The title in a file of protobuf's text format."""
    found = _TITLE.search(side_bytes(path))
    return _ESCAPE.sub(_unescape, found[1]).decode("utf-8", "replace") if found else ""


def _unescape(escape: re.Match[bytes]) -> bytes:
    octal, hexadecimal, letter = escape.groups()
    if letter:
        return b" " if letter in b"nrt" else letter
    return bytes([int(octal, 8) if octal else int(hexadecimal, 16)])
