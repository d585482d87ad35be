"""One chat of the editor: a record that orders its messages, which Cursor calls bubbles, and a key for each."""

from __future__ import annotations

import heapq
import sqlite3
from typing import NamedTuple

from dejavu._base.errors import UnreadableError
from dejavu._base.model import ASSISTANT, USER, Json, Session
from dejavu._base.readonly import ReadOnlyDatabase
from dejavu._base.times import from_stored
from dejavu._sources.agents.cursor.editor_calls import tell_call
from dejavu._sources.agents.cursor.editor_databases import value_of
from dejavu._sources.agents.cursor.editor_listing import tabs_in
from dejavu._sources.agents.cursor.editor_projects import place_chat
from dejavu._sources.agents.cursor.speech import say_typed
from dejavu._sources.content import IMAGE, count_of, fields_of, items_of, text_of
from dejavu._sources.database import split_locator
from dejavu._sources.decoding import has_msgspec, parsed_if_json
from dejavu._sources.sink import Sink

_BUBBLES = "SELECT key, CAST(value AS TEXT) FROM cursorDiskKV WHERE key > ?1 || ':' AND key < ?1 || ';' ORDER BY rowid"


class Bubble(NamedTuple):
    time: str
    key: str
    fields: Json
    #: The chat no longer lists it: the user edited an earlier prompt, or restored a checkpoint.
    is_abandoned: bool = False


def read_chat(sink: Sink) -> None:
    session = sink.session
    path, session.id = split_locator(session.locator)
    with ReadOnlyDatabase(path) as database:
        chat, stored = _load(database, session)
        bubbles = _in_order(chat, stored, session)
        _describe(session, chat)
        place_chat(session, path, chat, [bubble.fields for bubble in bubbles])
        older_calls = _older_calls(chat)
        model = text_of(fields_of(chat.get("modelConfig")).get("modelName"))
        for position, (time, key, fields, _) in enumerate(bubbles, 1):
            sink.record(position, time, {"bubbleId": key} if key else {})
            model = text_of(fields_of(fields.get("modelInfo")).get("modelName")) or model
            if fields.get("type") in (1, "user"):
                _prompt(sink, fields)
            else:
                _reply(sink, fields, key, model)
                tell_call(sink, database, fields_of(fields.get("toolFormerData") or older_calls.get(key)), key)
    sink.abandon([position for position, bubble in enumerate(bubbles, 1) if bubble.is_abandoned])
    if not bubbles:  # A tab that was only opened. Without an id it cannot hide a transcript of the same chat.
        session.id = ""


def _load(database: sqlite3.Connection, session: Session) -> tuple[Json, dict[str, Json]]:
    """The chat's record, and its bubbles by id."""
    value = value_of(database, "cursorDiskKV", f"composerData:{session.id}")
    if value is None:
        if not (tab := tabs_in(database).get(session.id)):
            raise UnreadableError("no such session")
        facts = {"name": "chatTitle", "createdAt": "lastSendTime", "conversation": "bubbles"}
        return {name: tab.get(older) for name, older in facts.items()}, {}
    session.size = len(value)
    stored = {}
    for key, text in database.execute(_BUBBLES, (f"bubbleId:{session.id}",)):
        session.size += len(text or "")
        has_msgspec(session.size)
        stored[key.removeprefix(f"bubbleId:{session.id}:")] = fields_of(parsed_if_json(text))
    chat = parsed_if_json(value)
    if not isinstance(chat, dict):
        session.broken += 1
        if value or stored:  # Cursor leaves a null behind for a chat that was deleted.
            session.problem = "the chat's record is null or not valid JSON"
    return fields_of(chat), stored


def _in_order(chat: Json, stored: dict[str, Json], session: Session) -> list[Bubble]:
    """The chat's own list is the true order: keys are random, and times can be missing or equal."""
    listed = items_of(chat.get("fullConversationHeadersOnly")) or items_of(chat.get("conversation"))
    time = from_stored(chat.get("createdAt") or chat.get("lastUpdatedAt"))
    unlisted = [Bubble(_time_of(fields) or time, key, fields, bool(listed)) for key, fields in stored.items() if fields]
    active = []
    for header in map(fields_of, listed):
        key = text_of(header.get("bubbleId"))
        fields = stored.get(key) or ({} if chat.get("fullConversationHeadersOnly") else header)
        if fields:
            time = _time_of(fields) or time
            active.append(Bubble(time, key, fields))
        else:
            session.broken += 1
    shown = {bubble.key for bubble in active}
    others = sorted((bubble for bubble in unlisted if bubble.key not in shown), key=lambda bubble: bubble.time)
    if stored and not active and not others:
        session.problem = session.problem or "its messages are null or not valid JSON"
    return list(heapq.merge(active, others, key=lambda bubble: bubble.time))


def _time_of(bubble: Json) -> str:
    sent = fields_of(bubble.get("timingInfo")).get("clientRpcSendTime")
    return from_stored(bubble.get("createdAt") or bubble.get("timestamp") or sent)


def _describe(session: Session, chat: Json) -> None:
    session.title = text_of(chat.get("name"))
    session.started = from_stored(chat.get("createdAt"))
    session.parent = text_of(fields_of(chat.get("subagentInfo")).get("parentComposerId"))
    session.subagent = bool(session.parent) or session.id.startswith("task-")
    for repository in items_of(chat.get("trackedGitRepos"))[:1]:
        for branch in items_of(fields_of(repository).get("branches"))[:1]:
            session.branch = text_of(fields_of(branch).get("branchName"))


def _older_calls(chat: Json) -> Json:
    """Tool calls by bubble, from before a bubble held its own."""
    data = (fields_of(fields_of(capability).get("data")) for capability in items_of(chat.get("capabilities")))
    return {key: call for each in data for key, call in fields_of(parsed_if_json(each.get("bubbleDataMap"))).items()}


def _prompt(sink: Sink, bubble: Json) -> None:
    text = text_of(bubble.get("text") or bubble.get("rawText"))
    if bubble.get("isSimulatedMsg"):
        sink.say(USER, text, injected=True)
    else:
        say_typed(sink, text)
    for _ in items_of(bubble.get("images")):
        sink.attachment(USER, IMAGE)


def _reply(sink: Sink, bubble: Json, key: str, model: str) -> None:
    sink.note_model(model)
    sink.think(text_of(fields_of(bubble.get("thinking")).get("text")))
    sink.say(ASSISTANT, text_of(bubble.get("text") or bubble.get("rawText")))
    sink.say(ASSISTANT, text_of(fields_of(bubble.get("errorDetails")).get("message")), injected=True)
    tokens = fields_of(bubble.get("tokenCount"))
    fresh = count_of(tokens.get("inputTokens"))
    output = count_of(tokens.get("outputTokens"))
    if fresh or output:
        sink.usage(key, model, fresh, output, 0, 0, is_sum=True)  # It may cover all requests of a turn.
