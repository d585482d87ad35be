"""New sessions for Codex. It forks a thread itself. Its import takes only Claude Code's files, as they are."""

from __future__ import annotations

import uuid
from collections.abc import Iterator

from dejavu._base.errors import DejavuError
from dejavu._base.model import ASSISTANT, USER, Event, Json, Session
from dejavu._base.times import from_epoch_ms
from dejavu._sources.agents.codex.app_server import Ask, app_server
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.copying import CannotCutError, Copier, TimedMessage, numbered_records, write_transcript
from dejavu._sources.writers.codex import message_item, rollout_below
from dejavu._sources.writers.script import Compact, Reply, Request

_DEFAULT_PROVIDER = "openai"
_NO_TURNS = "this rollout does not say where its turns begin"


class CodexCopier(Copier):
    def carry(self, messages: list[TimedMessage]) -> str:
        thread = self.new_id()
        started = from_epoch_ms(self.now)
        with app_server(self.program, self.folder, self.variables) as ask:
            config = fields_of(ask("config/read", {"cwd": self.folder}).get("config"))
            header = {
                "id": thread,
                "timestamp": started,
                "cwd": self.folder,
                "originator": "dejavu",
                "cli_version": "0.0.0",
                "source": "cli",
                "model_provider": config.get("model_provider") or _DEFAULT_PROVIDER,  # Its screen needs one.
            }
            rows = [(self.now, "session_meta", header), *_rows(messages)]
            records = ({"timestamp": from_epoch_ms(time), "type": kind, "payload": it} for time, kind, it in rows)
            path = write_transcript(rollout_below(self.store.path, started, thread), records)
            self._name(ask, thread)
        return path

    def fork(self, session: Session, before: Event | None) -> str:
        dropped = _turn_begun_by(session, before) if before else ""
        with app_server(self.program, self.folder, self.variables) as ask:
            request = {"threadId": session.id, "cwd": self.folder, "excludeTurns": True}
            if dropped:
                request["lastTurnId"] = _turn_before(ask, session.id, dropped)
            thread = fields_of(ask("thread/fork", request).get("thread"))
            if not text_of(thread.get("path")):
                raise DejavuError("Codex did not say where it put the fork; look for it with `codex resume`")
            self._name(ask, text_of(thread.get("id")))
        return text_of(thread["path"])

    def _name(self, ask: Ask, thread: str) -> None:
        """This also puts it on Codex's list."""
        try:
            ask("thread/name/set", {"threadId": thread, "name": self.title})
        except DejavuError as error:
            self.env.warn(f"the new session has no name, and Codex may list it only once it is resumed: {error}")


def _rows(messages: list[TimedMessage]) -> Iterator[tuple[int, str, Json]]:
    """Each message is there twice: as an item for the model, and as an event for the screen."""
    turn = ""
    for at, (time, message) in enumerate(messages):
        if not turn:
            turn = str(uuid.uuid4())
            yield time, "event_msg", {"type": "task_started", "turn_id": turn}
        match message:
            case Request(text):
                yield time, "response_item", message_item(USER, text)
                yield time, "event_msg", {"type": "user_message", "message": text}
            case Reply(text):
                yield time, "response_item", message_item(ASSISTANT, text)
                yield time, "event_msg", {"type": "agent_message", "message": text}
            case Compact(summary):
                yield time, "compacted", {"message": summary, "replacement_history": [message_item(USER, summary)]}
        if at + 1 == len(messages) or isinstance(messages[at + 1][1], Request):
            yield time, "event_msg", {"type": "task_complete", "turn_id": turn}
            turn = ""


def _turn_begun_by(session: Session, prompt: Event) -> str:
    """Codex forks only between turns, and a prompt can be typed into one that is running."""
    ref = prompt.ref or {}
    turn = ""
    has_reply = False
    for line, record in numbered_records(session.store, ref.get("path", session.locator)):
        if line >= ref.get("line", 0):
            break
        payload = fields_of(record.get("payload"))
        kind = text_of(payload.get("type"))
        if kind == "task_started":
            turn, has_reply = text_of(payload.get("turn_id")), False
        elif kind == "user_message" or kind.endswith("_call") or payload.get("role") == ASSISTANT:
            has_reply = True
    if not turn:
        raise CannotCutError(_NO_TURNS)
    if has_reply:
        raise CannotCutError("that prompt was typed during a turn, and Codex forks only between turns")
    return turn


def _turn_before(ask: Ask, thread: str, turn: str) -> str:
    """Codex knows which turns were rewound, and which lie in other files."""
    request: Json = {"threadId": thread, "sortDirection": "asc", "itemsView": "notLoaded"}
    turns: list[str] = []
    while turn not in turns:
        page = ask("thread/turns/list", request)
        turns += [text_of(fields_of(it).get("id")) for it in items_of(page.get("data"))]
        if not page.get("nextCursor"):
            break
        request["cursor"] = page["nextCursor"]
    if turn not in turns[1:]:
        raise CannotCutError(_NO_TURNS)
    return turns[turns.index(turn) - 1]
