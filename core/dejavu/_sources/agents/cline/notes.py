"""What the files beside a task of the older extension know of its requests: their times, models and tokens."""

from __future__ import annotations

import os

from dejavu._base.model import Json
from dejavu._sources.content import count_of, counts_of, fields_of, items_of, text_of
from dejavu._sources.decoding import parsed_if_json, side_document, side_value
from dejavu._sources.sink import Sink

_TOKENS = ("tokensIn", "tokensOut", "cacheReads", "cacheWrites")
#: Totals of subagents, and of the requests that went when a checkpoint was restored.
_SUMS = ("subagent_usage", "deleted_api_reqs")


class TaskNotes:
    def __init__(self, folder: str) -> None:
        notes = list(map(fields_of, items_of(side_value(os.path.join(folder, "ui_messages.json")))))
        started = (note for note in notes if note.get("say") == "api_req_started")
        #: By the place of the message that each sent.
        self.requests = dict(zip(range(0, 1 << 32, 2), started, strict=False))
        self.sums = [note for note in notes if note.get("say") in _SUMS]
        used = items_of(side_document(os.path.join(folder, "task_metadata.json")).get("model_usage"))
        #: Each model with the time from which it was used.
        self._models = [(count_of(each.get("ts")), text_of(each.get("model_id"))) for each in map(fields_of, used)]

    def model_of(self, note: Json) -> str:
        """Older releases name the model only when it changes, which is just before a request is noted."""
        if model := text_of(fields_of(note.get("modelInfo")).get("modelId")):
            return model
        if not note or not self._models:
            return ""
        earlier = [model for since, model in self._models if since <= count_of(note.get("ts"))]
        return earlier[-1] if earlier else self._models[0][1]


def tell_tokens(sink: Sink, key: str, model: str, note: Json, input_holds_cache: bool = False) -> None:
    if tokens := fields_of(parsed_if_json(note.get("text"))):
        fresh, output, read, written = counts_of(tokens, _TOKENS)
        if input_holds_cache and fresh >= read + written:  # Early releases counted Anthropic's cache apart.
            fresh -= read + written
        sink.usage(f"{sink.session.id}:{key}", model, fresh, output, read, written, is_sum=note.get("say") in _SUMS)
