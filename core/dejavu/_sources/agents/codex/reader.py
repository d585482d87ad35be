"""Codex's records in all three generations, and the history that a rollout borrows from earlier files."""

from __future__ import annotations

from dejavu._base.errors import UnreadableError
from dejavu._base.ids import is_uuid
from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._base.projects import remote_name
from dejavu._base.times import from_stored
from dejavu._sources.agents.codex import NOT_RESUMABLE
from dejavu._sources.agents.codex.calls import CALLS, OUTPUTS, Calls
from dejavu._sources.agents.codex.messages import COMPLETED, EVENT, ITEM, CodexDialogue
from dejavu._sources.agents.codex.rollouts import age_order, all_rollouts, ids_in_name
from dejavu._sources.agents.codex.tokens import Tokens
from dejavu._sources.agents.codex.wrappers import ANSWERS_SIGN
from dejavu._sources.base import MustRereadError
from dejavu._sources.content import between, count_of, fields_of, say_summary, text_of
from dejavu._sources.decoding import Shape
from dejavu._sources.lines import LineFile, LineReader
from dejavu._sources.sink import Sink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_PART = {"type": None, "text": None}
_HEADER = ("id", "cwd", "git", "source", "originator", "forked_from_id", "parent_thread_id", "history_base")
_ITEM = {
    **dict.fromkeys(("type", "role")),
    "content": _PART,
    "output": None,
    **dict.fromkeys(("name", "arguments", "summary", "input", "action", "message", "num_turns", "model")),
    **dict.fromkeys((*_HEADER, "subagent_history_start_ordinal", "goal", "thread_name", "turn_id")),
}
_DETAIL_EVENTS = ("token_count", "exec_command_end", "patch_apply_end")
_MESSAGE_TOOLS = ("send_user_message_async", "send_message_to_user_async")
#: Records of earlier files get negative positions, each file a range of this size.
_FILE_SPAN = 1 << 32
_MAX_BORROWED_FILES = 200
_HEADLESS_SOURCES = ("exec", "mcp")
_HEADLESS_PROGRAMS = ("codex_exec", "codex_sdk")


class CodexReader(LineReader):
    shape = Shape(
        {
            **dict.fromkeys(("timestamp", "ordinal", "type")),
            "payload": {**_ITEM, "item": {"type": None, "content": _PART, "text": None}},
            "metadata": {"compaction_output": None},
            "record_type": None,
            **_ITEM,  # The oldest files have no payload. The decoder tries keys in order, so these come last.
        },
        speech_signs=(ANSWERS_SIGN,),
    )

    def __init__(self, sink: Sink, state: Any = None) -> None:
        super().__init__(sink, state)
        self._continuing = state is not None
        self._has_header: bool = state[0] if state else False
        self._first_own_ordinal: int = state[1] if state else 0
        self._dialogue = CodexDialogue(sink, state[2] if state else None)
        self._calls = Calls(sink)
        #: The positions on the active branch, and where in that list each of the user's turns starts.
        self._active: list[int] = []
        self._turns: list[int] = []
        self._rollouts: dict[str, str] = {}
        self.borrowed: list[str] = []
        self._files_begun = 0
        self._is_paginated = False
        self._tokens = Tokens(sink) if sink.detailed and sink.wants_usage else None
        #: Many records are of these kinds, so they are passed over at once.
        self._unneeded = () if sink.detailed else _DETAIL_EVENTS
        #: An older subagent's file starts with a copy of its parent's, which only the turns' ids set apart.
        self._has_copy = self._is_in_copy = False

    def feed(self, record: Json, line: int) -> None:
        if not self._has_header:
            kind = record.get("type")
            if kind == "session_meta" or (kind is None and "id" in record):
                self._has_header = self.recognised = True
                self._header(record.get("payload") or record, is_bare=kind is None)
                return
        elif type(payload := record.get("payload")) is dict and payload.get("type") in self._unneeded:
            return
        is_inherited = self._has_copy and self._is_copied(record)
        if self._first_own_ordinal and count_of(record.get("ordinal")) < self._first_own_ordinal:
            is_inherited = True
        if not is_inherited:
            self._take(record, line, None)
        elif self._tokens:
            self._tokens.follow(record, line, is_own=False)

    def finish(self) -> Any:
        if self._calls.work:
            self._calls.work.finish()
        if self._has_copy or not self.recognised:  # A read that continued would keep the verdict "unreadable".
            return None
        return (self._has_header, self._first_own_ordinal, self._dialogue.state)

    def _is_copied(self, record: Json) -> bool:
        payload = fields_of(record.get("payload"))
        if payload.get("type") == "task_started":
            self._has_copy = self._is_in_copy = self._is_older_turn(payload)
        return self._is_in_copy

    def _is_older_turn(self, event: Json) -> bool:
        """Ids start with their time, so a thread's own turns are those that are younger than it."""
        turn = text_of(event.get("turn_id"))
        return is_uuid(turn) and turn[14] == "7" and turn[:13] < self.session.id[:13]

    def _header(self, header: Json, is_bare: bool) -> None:
        session = self.session
        source = header.get("source")
        git = header.get("git")
        session.id = session.id or text_of(header.get("id"))
        session.cwd = text_of(header.get("cwd"))
        session.branch = text_of(fields_of(git).get("branch"))
        session.remote = remote_name(fields_of(git).get("repository_url"))
        originator = text_of(header.get("originator"))
        self._is_paginated = header.get("history_mode") == "paginated"
        session.automated = source in _HEADLESS_SOURCES or originator.startswith(_HEADLESS_PROGRAMS)
        session.resume_key = NOT_RESUMABLE if is_bare else ""
        spawn = source.get("subagent") if isinstance(source, dict) else None
        spawn = spawn.get("thread_spawn", spawn) if isinstance(spawn, dict) else spawn
        session.parent = text_of(header.get("parent_thread_id"))
        if isinstance(spawn, dict):
            session.parent = session.parent or text_of(spawn.get("parent_thread_id"))
        session.subagent = bool(spawn or session.parent)
        session.origin = "" if session.subagent else text_of(header.get("forked_from_id"))
        self._first_own_ordinal = count_of(header.get("subagent_history_start_ordinal"))
        self._has_copy = bool(session.subagent and header.get("forked_from_id") and not self._first_own_ordinal)
        thread, rollout = ids_in_name(session.locator)
        if not session.subagent and (header.get("history_base") or thread != rollout):
            self._borrow_history(header.get("history_base"), thread)

    def _borrow_history(self, base: object, thread: str) -> None:
        """Read what came before a fork or rewind, then what this thread's other files hold that was given up."""
        files = sorted(all_rollouts(self.session.store, []), key=age_order)
        self._rollouts = {ids_in_name(path)[1]: path for path in files}
        self.borrowed = [self.session.locator]
        self._read_base(base)
        own_name = age_order(self.session.locator)[0]
        for path in self._rollouts.values():
            if path not in self.borrowed and ids_in_name(path)[0] == thread and age_order(path)[0] < own_name:
                self._read_earlier_file(path, cut=0)

    def _read_base(self, base: object) -> None:
        if not isinstance(base, dict):
            return
        path = self._rollouts.get(text_of(base.get("thread_id")).lower())
        if path is None or len(self.borrowed) > _MAX_BORROWED_FILES:
            self.session.problem = "the rollout that holds its earlier turns is missing"
        elif path not in self.borrowed:
            self._read_earlier_file(path, count_of(base.get("end_ordinal_exclusive")))

    def _read_earlier_file(self, path: str, cut: int) -> None:
        """Rows from ordinal `cut` on were abandoned if the file is this thread's, and are another thread's if not."""
        self.borrowed.append(path)
        is_own = ids_in_name(path)[0] == self.session.id
        offset = 0

        def take(record: Json, line: int) -> None:
            nonlocal offset
            if not offset:
                if cut and record.get("type") == "session_meta":
                    self._read_base(record["payload"].get("history_base"))
                self._files_begun += 1
                offset = (self._files_begun - 2 * _MAX_BORROWED_FILES) * _FILE_SPAN
            if count_of(record.get("ordinal", line - 1)) < cut:
                self._take(record, offset + line, {"line": line, "path": path}, counts_usage=is_own)
            elif is_own:
                self._take(record, offset + line, {"line": line, "path": path})
                self.sink.abandon([offset + line])

        try:
            with LineFile(path) as file:
                file.feed(self.shape, self.sink, take)
        except (OSError, UnreadableError):
            self.session.problem = "the rollout that holds its earlier turns cannot be read"

    def _take(self, record: Json, position: int, ref: Json | None, counts_usage: bool = True) -> None:
        if self._tokens:
            self._tokens.follow(record, position, counts_usage)
        kind = record.get("type")
        payload = record.get("payload")
        if payload is None:
            kind = "response_item"
            payload = record
        if kind == "event_msg":
            self._event(record, payload, position, ref)
        elif kind == "response_item":
            self._active.append(position)
            self.sink.record(position, from_stored(record.get("timestamp")), ref)
            self._item(record, payload)
        elif kind == "compacted":
            self._begin(record, position, {})
            say_summary(self.sink, text_of(payload.get("message")))
        elif kind == "turn_context":
            if position > 0:  # A thread can move, and Codex resumes it where its latest turn ran.
                self.session.cwd = text_of(payload.get("cwd")) or self.session.cwd
            self.sink.note_model(text_of(payload.get("model")))

    def _begin(self, record: Json, position: int, ref: Json | None) -> None:
        self._active.append(position)
        self.sink.record(position, from_stored(record.get("timestamp")), ref)

    def _item(self, record: Json, item: Json) -> None:
        kind = item.get("type")
        if kind in CALLS:
            self._speech_in_call(item.get("name"), self._calls.call(kind, item))
        elif kind in OUTPUTS:
            self._calls.output(item)
        elif kind == "message":
            role = item.get("role")
            metadata = record.get("metadata")
            if role in (USER, ASSISTANT) and not (metadata and metadata.get("compaction_output")):
                self._say(role, item.get("content"), ITEM)
                if not self.session.cwd and role == USER:
                    self.session.cwd = between(_joined(item.get("content")), "<cwd>", "</cwd>")
        elif kind == "reasoning":
            self.sink.think(_joined(item.get("summary")) or _joined(item.get("content")))
        elif kind == "agent_message":  # Mail between agents.
            self.sink.aside(USER, _joined(item.get("content")))
        else:
            return
        self.recognised = True

    def _speech_in_call(self, name: object, arguments: object) -> None:
        if name == "create_goal":
            self._dialogue.goal = text_of(fields_of(arguments).get("objective")).strip()
        elif name == "exec" and "tools.create_goal(" in text_of(arguments):
            self._dialogue.script_sets_goal = True
        elif name in _MESSAGE_TOOLS:
            self._dialogue.reply_in_call(text_of(fields_of(arguments).get("message")))

    def _event(self, record: Json, event: Json, position: int, ref: Json | None) -> None:
        kind = event.get("type")
        if kind in ("user_message", "agent_message"):
            self._begin(record, position, ref)
            self._say(USER if kind == "user_message" else ASSISTANT, event.get("message"), EVENT)
        elif kind == "item_completed":
            item = event["item"]
            if item.get("type") in ("UserMessage", "AgentMessage"):
                self._begin(record, position, ref)
                self._say(USER if item["type"] == "UserMessage" else ASSISTANT, item.get("content"), COMPLETED)
            elif item.get("type") == "Plan":
                self._begin(record, position, ref)
                self._dialogue.plan(text_of(item.get("text")))
            elif item.get("type") in ("CommandExecution", "FileChange"):
                self._ended(record, event, position)
        elif kind in ("exec_command_end", "patch_apply_end"):
            self._ended(record, event, position)
        elif kind == "thread_goal_updated":
            self._begin(record, position, ref)
            self._dialogue.set_goal(text_of(fields_of(event.get("goal")).get("objective")).strip())
        elif kind == "thread_name_updated" and position > 0:
            self.session.title = text_of(event.get("thread_name"))
        elif kind in ("task_complete", "turn_aborted"):
            if kind == "turn_aborted":
                self.sink.stopped(position)
            if position > 0 and self.session.origin and self._is_older_turn(event):
                self.session.retimed_until = position
        elif kind == "thread_rolled_back":
            self._roll_back(count_of(event.get("num_turns")))
        self.recognised = True

    def _ended(self, record: Json, event: Json, position: int) -> None:
        if self._calls.work:
            self.sink.record(position, from_stored(record.get("timestamp")))
            self._calls.work.recorded(event, self._is_paginated)

    def _say(self, role: str, content: object, form: int) -> None:
        if self._dialogue.message(role, content, form) and role == USER:
            self._turns.append(len(self._active) - 1)

    def _roll_back(self, turns: int) -> None:
        if self._continuing and turns > len(self._turns):
            raise MustRereadError
        if turns > 0 and self._turns:
            start = self._turns[-turns:][0]
            self.sink.abandon(self._active[start:])
            del self._active[start:], self._turns[-turns:]


def _joined(parts: Any) -> str:
    if isinstance(parts, str):
        return parts
    return "\n".join(filter(None, [text_of(part.get("text")) for part in parts or ()]))
