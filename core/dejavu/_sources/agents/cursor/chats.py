"""What the CLI's messages leave out: a chat's title, start, model and project."""

from __future__ import annotations

import os
import sqlite3

from dejavu._base.errors import UnreadableError
from dejavu._base.model import Json
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.times import from_epoch_ms
from dejavu._sources.agents.cursor.listing import CHAT_DATABASE, chat_folder
from dejavu._sources.agents.cursor.projects import project_path
from dejavu._sources.content import fields_of, text_of
from dejavu._sources.decoding import loads, side_document
from dejavu._sources.sink import Sink


def describe_transcript(sink: Sink) -> None:
    session = sink.session
    chat = chat_folder(session.store, session.parent or session.id)
    slug = session.locator[len(session.store.path) + 1 :].partition(os.sep)[0]
    digest = os.path.basename(os.path.dirname(chat))
    session.cwd = recorded_folder(chat) or project_path(os.path.join(session.store.path, slug), digest)
    if chat and not session.subagent:
        try:
            with ReadOnlyDatabase(os.path.join(chat, CHAT_DATABASE)) as database:
                describe(sink, facts_in(database))
        except UnreadableError:
            pass


def recorded_folder(chat: str) -> str:
    return text_of(side_document(os.path.join(chat, "meta.json")).get("cwd")) if chat else ""


def describe(sink: Sink, facts: Json) -> None:
    sink.session.title = "" if facts.get("name") == "New Agent" else text_of(facts.get("name"))
    sink.session.started = from_epoch_ms(facts.get("createdAt"))
    sink.note_model(facts.get("lastUsedModel"))


def facts_in(database: sqlite3.Connection) -> Json:
    for (value,) in database.execute("SELECT CAST(value AS TEXT) FROM meta").fetchall():
        try:
            return fields_of(loads(bytes.fromhex(text_of(value))))
        except (ValueError, RecursionError):
            pass
    return {}
