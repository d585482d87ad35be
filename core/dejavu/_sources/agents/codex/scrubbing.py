"""Scrubbing Codex. A fork points at a byte of its base, SQLite repeats every item, and a rollout is kept open."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from dejavu._base.disk import names_in
from dejavu._base.model import ASSISTANT, USER, Event, Json, Session
from dejavu._sources.agents.codex import FOLDERS, LOCKS
from dejavu._sources.agents.codex.ends import Ends
from dejavu._sources.agents.codex.messages import COMPLETED, EVENT, HEAD_CHARS, ITEM, start_alike
from dejavu._sources.agents.codex.rollouts import all_rollouts, ids_in_name
from dejavu._sources.agents.codex.wrappers import (
    ANSWERS_START,
    PLAN_END,
    PLAN_START,
    REQUEST_HEADING,
    is_wrapper,
    split_plan,
)
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import toml_settings
from dejavu._sources.scrubbing import (
    DATABASE,
    LINES,
    SEALED,
    TEXT,
    Dropper,
    Holder,
    Scrubber,
    Slot,
    Table,
    below,
    first_record,
    slots_in,
    with_descendants,
)

_LOGS = {"history.jsonl": "session_id", "session_index.jsonl": "id"}
_DATABASES = {
    "state_": [Table("threads", "id", ("title", "name", "preview", "first_user_message", "git_origin_url"))],
    "thread_history_": [
        Table("thread_items", "thread_id", documents=("item_json",)),
        Table("thread_realtime_items", "thread_id", documents=("item_json",)),
        Table("thread_turns", "thread_id", documents=("error_json",)),
        Table("thread_history_projection_state", "thread_id"),
    ],
    "goals_": [Table("thread_goals", "thread_id", ("objective",))],
    "logs_": [Table("logs", "thread_id", ("message", "feedback_log_body"))],
}
_SETTINGS = ("session_meta", "turn_context", "world_state", "thread_settings_applied")
_RUN_INPUT = ("command", "parsed_cmd", "changes", "arguments", "invocation")
_RUN_OUTPUT = ("aggregated_output", "formatted_output", "stdout", "stderr", "result")
#: What the SQLite copy of an item calls its fields, where that differs.
_CACHED_AS = {
    "text": ("text", "content"),
    "parsed_cmd": ("commandActions",),
    "aggregated_output": ("aggregatedOutput",),
}
_FORMS = {
    "user_message": (USER, EVENT), "agent_message": (ASSISTANT, EVENT),
    "UserMessage": (USER, COMPLETED), "AgentMessage": (ASSISTANT, COMPLETED),
}  # fmt: skip


class CodexDropper(Dropper):
    def __init__(self, events: Sequence[Event], transcript: str, tied: Json) -> None:
        super().__init__(events, transcript, tied)
        #: Dropped messages whose other forms may follow: the start of each, and the forms met.
        self._messages: list[tuple[str, set[int]]] = []
        self._role = ""
        self._ends = Ends()
        self._goals: set[str] = set()
        #: A plan was dropped in one of its two forms, and the other may follow.
        self._has_plan = False

    def slots(self, record: Json, place: Json) -> Iterator[Slot]:
        if "table" in place:
            return slots_in(record, *self.tied.get(text_of(record.get("id")), ()))
        payload = fields_of(record.get("payload")) or record
        item = fields_of(payload.get("item")) or payload
        slots = list(self._in_item(record, item, place))
        if slots and (name := text_of(item.get("id"))):
            cached = (_CACHED_AS.get(str(key), (key,)) for _, key in slots)
            self.tied[name] = {*self.tied.get(name, ()), *(key for keys in cached for key in keys)}
        return iter(slots)

    def _in_item(self, record: Json, item: Json, place: Json) -> Iterator[Slot]:
        kind = text_of(item.get("type"))
        is_dropped = bool(self.events_at(place))
        callers = self._ends.follow(record, item)
        if kind == "thread_goal_updated":
            yield from self._goal(fields_of(item.get("goal")), is_dropped)
        elif kind == "Plan":
            yield from slots_in(item, "text") if self._is_dropped_plan(is_dropped) else ()
        elif item.get("role") == ASSISTANT and any(_holds_plan(part) for part in _spoken_parts(item)):
            if self._is_dropped_plan(is_dropped):
                yield from slots_in(item, "content")
        elif kind == "message" and item.get("role") in (USER, ASSISTANT):
            yield from self._message(item, item["role"], ITEM, is_dropped)
        elif kind in _FORMS and record.get("type") == "event_msg":
            yield from self._message(item, *_FORMS[kind], is_dropped)
        elif is_dropped:
            yield from slots_in(item, "arguments", "input", "action", "output", "summary", "content")
        yield from slots_in(item, *_RUN_INPUT) if callers & self.inputs else ()
        yield from slots_in(item, *_RUN_OUTPUT) if callers & self.outputs else ()

    def _goal(self, goal: Json, is_dropped: bool) -> Iterator[Slot]:
        objective = text_of(goal.get("objective"))
        if is_dropped:
            self._goals.add(objective)
        return slots_in(goal if objective in self._goals else {}, "objective")

    def _is_dropped_plan(self, is_dropped: bool) -> bool:
        is_twin = self._has_plan
        self._has_plan = is_dropped
        return is_dropped or is_twin

    def _message(self, item: Json, role: str, form: int, is_dropped: bool) -> Iterator[Slot]:
        """A message is stored in several forms, which count as one event only while they agree."""
        parts = _spoken_parts(item)
        texts = [text_of(part.get("text")) for part in parts] or [text_of(item.get("message") or item.get("content"))]
        head = "".join(text for text in texts if text.strip())[:HEAD_CHARS]
        if role != self._role and head:
            self._role = role
            self._messages = []
        if is_dropped:
            self._messages.append((head, {form}))
        elif twins := [forms for start, forms in self._messages if form not in forms and start_alike(head, start)]:
            twins[0].add(form)
        else:
            return
        for part in parts:
            yield from slots_in(part, "text", "image_url")
        yield from slots_in(item, "message", "images", *(["content"] if isinstance(item.get("content"), str) else []))


def _spoken_parts(message: Json) -> list[Json]:
    parts = [part for part in items_of(message.get("content")) if isinstance(part, dict)]
    return [part for part in parts if message.get("role") != USER or not is_wrapper(text_of(part.get("text")))]


def _holds_plan(part: Json) -> bool:
    return bool(split_plan(text_of(part.get("text")))[1])


class CodexScrubber(Scrubber):
    refusal = ""
    dropper = CodexDropper
    boilerplate = ("Chunk ID: ", "Wall time", "Process exited with code ", "Original token count: ", "Script completed")
    fixed_words = (
        rf"(?m:^{PLAN_START}\n|\n{PLAN_END})",
        rf"\A\s*(?:# [A-Z][a-zA-Z ]+:\n|<[a-z-]+)(?=(?s:.*){REQUEST_HEADING})",
        rf"\n{REQUEST_HEADING}\n?",
    )
    private_tables = ("remote_control_enrollments",)

    def roots(self) -> Iterable[str]:
        names = [*FOLDERS, *_LOGS, "log", "shell_snapshots", "memories", *names_in(self.store.path, ".sqlite")]
        return [os.path.join(self.store.path, name) for name in names] + self._moved_databases

    @cached_property
    def _moved_databases(self) -> list[str]:
        """A setting or a variable can put them elsewhere, perhaps among files that are not Codex's."""
        folders = []
        if folder := text_of(toml_settings(os.path.join(self.store.path, "config.toml")).get("sqlite_home")):
            folders.append(self.env.expand(folder if folder.startswith("~") else os.path.join(self.store.path, folder)))
        if self.store.home:  # The variable, and a path in another machine's settings, speak of the user's own.
            folders = [] if self.store.home_folder else folders
        elif self.env.get("CODEX_SQLITE_HOME"):
            folders.append(self.env.path("CODEX_SQLITE_HOME"))
        found = ((folder, name) for folder in folders if "\0" not in folder for name in names_in(folder, ".sqlite"))
        return [os.path.join(folder, name) for folder, name in found if name.startswith(tuple(_DATABASES))]

    def holder(self, path: str) -> Holder:
        first = os.path.basename(path) if path in self._moved_databases else (below(path, self.store.path) or [""])[0]
        if first in _LOGS:
            return Holder(path, LINES, owner_key=_LOGS[first])
        if path.endswith((".jsonl", ".jsonl.zst")) and first != "memories":
            return Holder(path, LINES, ids_in_name(path)[0] or path)
        for start, tables in _DATABASES.items():
            if first.startswith(start) and first.endswith(".sqlite"):
                return Holder(path, DATABASE, tables=tables, is_cache=start == "thread_history_")
        return Holder(path, TEXT if first == "log" else SEALED)

    @cached_property
    def _headers(self) -> dict[str, tuple[str, str]]:
        """Of each rollout, the thread that started it as a subagent, and the rollout that it continues."""
        headers = {}
        for path in all_rollouts(self.store, []):
            header = fields_of(first_record(path).get("payload"))
            spawn = fields_of(fields_of(fields_of(header.get("source")).get("subagent")).get("thread_spawn"))
            parent = text_of(header.get("parent_thread_id") or spawn.get("parent_thread_id"))
            headers[path] = parent, text_of(fields_of(header.get("history_base")).get("thread_id")).lower()
        return headers

    def members(self, session: Session) -> set[str]:
        threads = {ids_in_name(path)[1]: ids_in_name(path)[0] for path in self._headers}
        parents = {ids_in_name(path)[0]: parent for path, (parent, _) in self._headers.items() if parent}
        members = with_descendants({ids_in_name(session.locator)[0]} - {""}, parents)
        # A fork sends its base to the model, and repeats it in its compactions and its row of `threads`.
        borrowed = [
            (ids_in_name(path)[0], threads[base]) for path, (_, base) in self._headers.items() if base in threads
        ]
        while linked := {thread for pair in borrowed if not members.isdisjoint(pair) for thread in pair} - members:
            members |= linked
        return members | {rollout for rollout, thread in threads.items() if thread in members}

    def locks(self, holder: Holder) -> list[str]:
        names = set(ids_in_name(holder.path)) - {""}
        return [os.path.join(self.store.path, LOCKS, f"{name}.lock") for name in names]

    def cached_as(self, holder: Holder) -> str:
        return ids_in_name(holder.path)[1]

    def keeps_length(self, holder: Holder, is_partial: bool = False) -> bool:
        rollout = ids_in_name(holder.path)[1]
        return bool(rollout) and (is_partial or rollout in self._bases)

    def can_rebuild(self, owner: str) -> bool:
        """Resuming a fork shows its base's rows, but does not make them again."""
        return owner not in self._bases

    @cached_property
    def _bases(self) -> set[str]:
        return {base for _, base in self._headers.values()}

    def is_settings(self, record: Json) -> bool:
        return record.get("type") in _SETTINGS or fields_of(record.get("payload")).get("type") in _SETTINGS

    def embeds_json(self, key: str, text: str) -> bool:
        return key == "arguments" or (key == "output" and text.startswith(('{"output":', ANSWERS_START)))

    def mend(self, node: Json, placeholder: str) -> None:
        if node.get("type") == "reasoning" and node.get("encrypted_content"):
            node["encrypted_content"] = None  # It holds the same thought, and would be sent.
        if node.get("text_elements"):
            node["text_elements"] = []  # Byte ranges in the old text.
        if node.get("type") in ("message", *_FORMS):  # Another form joins the parts, and gets one placeholder.
            for part in [part for part in _spoken_parts(node) if part.get("text") == placeholder][1:]:
                part["text"] = ""
