"""The documents that OpenCode exports and imports. Those of version 1 keep a message's fields under `info`."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from itertools import count, takewhile
from typing import Any

from dejavu._base.model import ASSISTANT, USER, Json
from dejavu._sources.content import fields_of, items_of
from dejavu._sources.copying import TimedMessage
from dejavu._sources.writers.script import Compact, Reply, Request

NO_TOKENS = {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}
#: OpenCode sorts by the start of an id: the low 48 bits of a count that has this many steps to the millisecond.
_STEPS_PER_MS = 0x1000
_CLOCK_MASK = (1 << 48) - 1
#: Ours start this much earlier, so that all sort before the next one of OpenCode's.
_HEAD_START_MS = 1000
_AGENT = "build"


class Ids:
    def __init__(self, now: int) -> None:
        self._clock = count((now - _HEAD_START_MS) * _STEPS_PER_MS)
        #: These count down.
        self.session = f"ses_{~next(self._clock) & _CLOCK_MASK:012x}{secrets.token_hex(7)}"

    def new(self, prefix: str) -> str:
        return f"{prefix}_{next(self._clock) & _CLOCK_MASK:012x}{secrets.token_hex(7)}"


def v1_messages(messages: list[TimedMessage], ids: Ids, folder: str, model: Json) -> Iterator[Json]:
    """`model` is the one with which it goes on, unless the user chooses another."""
    prompt = ""

    def message(time: int, part: Json, **info: object) -> Json:
        own = {"id": ids.new("msg"), "sessionID": ids.session, "agent": _AGENT, "time": {"created": time}, **info}
        return {
            "info": own,
            "parts": [{"id": ids.new("prt"), "sessionID": ids.session, "messageID": own["id"], **part}],
        }

    def reply(time: int, text: str, **info: object) -> Json:
        made = message(time, {"type": "text", "text": text}, role=ASSISTANT, parentID=prompt, mode=_AGENT, **info)
        made["info"] |= {"time": {"created": time, "completed": time}, "path": {"cwd": folder, "root": folder}}
        made["info"] |= {"modelID": "", "providerID": "", "cost": 0, "tokens": NO_TOKENS, "finish": "stop"}
        return made

    for time, said in messages:
        if isinstance(said, Reply):
            yield reply(time, said.text)
            continue
        part: Json = (
            {"type": "text", "text": said.text} if isinstance(said, Request) else {"type": "compaction", "auto": False}
        )
        yield (asked := message(time, part, role=USER, model=model))
        prompt = asked["info"]["id"]
        if isinstance(said, Compact):
            yield reply(time, said.summary, summary=True)


def v2_messages(messages: list[TimedMessage], ids: Ids) -> Iterator[Json]:
    for time, said in messages:
        common = {"id": ids.new("msg"), "time": {"created": time}}
        match said:
            case Request(text):
                yield {**common, "type": USER, "text": text}
            case Reply(text):
                yield {
                    **common,
                    "type": ASSISTANT,
                    "time": {"created": time, "completed": time},
                    "agent": _AGENT,
                    "model": {"id": "", "providerID": ""},
                    "content": [{"type": "text", "text": text}],
                    "finish": "stop",
                }
            case Compact(summary):
                yield {**common, "type": "compaction", "status": "completed", "reason": "manual", "summary": summary}


def message_id(message: Json) -> object:
    return fields_of(message.get("info", message)).get("id")


def forked_messages(export: Json, dropped: str, ids: Ids) -> list[Json]:
    """Those before the one that is `dropped` and before any that was undone, under new ids."""
    info = fields_of(export.get("info"))
    ends = (dropped, fields_of(info.get("revert")).get("messageID"))
    kept = list(takewhile(lambda it: message_id(it) not in ends, map(fields_of, items_of(export.get("messages")))))
    # With an id that exists, version 1 reports success and imports nothing.
    names = {info.get("id"): ids.session}
    for message in kept:
        names[message_id(message)] = ids.new("msg")
        names |= {fields_of(part).get("id"): ids.new("prt") for part in items_of(message.get("parts"))}
    return [_renamed(message, names) for message in kept]


def _renamed(value: Any, names: dict[Any, str]) -> Any:
    """Also where one record refers to another. What was said, or given to a tool, stays as it is."""
    if isinstance(value, dict):
        return {key: item if key in ("text", "state") else _renamed(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value
