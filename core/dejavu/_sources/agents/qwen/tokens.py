"""Qwen Code's tokens. A reply has its own, and a telemetry record before it has those of every request."""

from __future__ import annotations

import os

from dejavu._base.model import Json
from dejavu._sources.agents.qwen.subagents import about_subagent, subagents_folder
from dejavu._sources.content import counts_of, fields_of, text_of
from dejavu._sources.sink import Sink

_OF_REPLY = (
    "promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount", "thoughtsTokenCount", "totalTokenCount",
)  # fmt: skip
_OF_EVENT = tuple(f"{kind}_token_count" for kind in ("input", "cached_content", "output", "thoughts", "total"))


class Tokens:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        #: The telemetry records' ids by the size of their prompts, which is what a reply has in common with its own.
        self._requests: dict[int, str] = {}
        self._subagent_model: str | None = None

    def of_reply(self, record: Json) -> None:
        if tokens := fields_of(record.get("usageMetadata")):
            counts = counts_of(tokens, _OF_REPLY)
            reply = self._requests.get(counts[0]) or text_of(record.get("uuid"))
            self._tell(reply, text_of(record.get("model")) or self._usual_model(), *counts)

    def of_event(self, record: Json, event: Json) -> None:
        if not text_of(event.get("event.name")).endswith("api_response"):
            return
        counts = counts_of(event, _OF_EVENT)
        if not event.get("subagent_name"):
            self._requests[counts[0]] = text_of(record.get("uuid"))
        elif record.get("forkedFrom") or self._has_subagent_files():
            return
        if any(counts):
            self._tell(text_of(record.get("uuid")), text_of(event.get("model")), *counts)

    def _tell(self, reply: str, model: str, read: int, cached: int, output: int, thoughts: int, total: int) -> None:
        if total == read + output + thoughts:  # Only Google's models count reasoning apart from the output.
            output += thoughts
        self._sink.usage(reply, model, max(0, read - cached), output, cached, 0)

    def _has_subagent_files(self) -> bool:
        """Those have the subagents' tokens."""
        return os.path.isdir(subagents_folder(self._sink.session.locator))

    def _usual_model(self) -> str:
        session = self._sink.session
        if not session.subagent:
            return "".join(session.models[-1:])
        if self._subagent_model is None:
            facts = about_subagent(session.locator)
            self._subagent_model = text_of(facts.get("model") or fields_of(facts.get("persistedCliFlags")).get("model"))
        return self._subagent_model
