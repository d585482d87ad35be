"""The tokens of Claude Code's requests, and how each was served."""

from __future__ import annotations

import os

from dejavu._base.model import FAST, TIERS, Json
from dejavu._base.times import from_stored
from dejavu._sources.content import count_of, counts_of, fields_of, items_of, text_of
from dejavu._sources.lines import side_records
from dejavu._sources.sink import Sink

_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
#: Requests that the server makes within a reply. The reply's own counts leave them out.
_SIDE_REQUESTS = ("advisor_message", "compaction")


def tell_usage(sink: Sink, message: Json) -> None:
    """Of a reply in the current record."""
    usage = fields_of(message.get("usage"))
    reply = text_of(message.get("id")) or f"{sink.session.locator}:{sink.position}"
    model = text_of(message.get("model"))
    service = usage["service_tier"] if usage.get("service_tier") in TIERS else ""
    tier = FAST if usage.get("speed") == FAST else service
    requests = list(map(fields_of, items_of(usage.get("iterations"))))
    _tell(sink, reply, model, usage, tier, is_sum=sum(request.get("type") == "message" for request in requests) > 1)
    for at, request in enumerate(requests):
        if request.get("type") in _SIDE_REQUESTS:
            own_tier = tier if request["type"] == "compaction" else service  # Fast mode is not the advisor's.
            _tell(sink, f"{reply}:{at}", text_of(request.get("model")) or model, request, own_tier)


def tell_logged_usage(sink: Sink, line: int) -> None:
    """Of the requests that are logged beside the transcript, such as a compaction's. They count at that line."""
    path = os.path.join(sink.session.locator.removesuffix(".jsonl"), "subagents", "model-calls", "calls.jsonl.record")
    models: dict[str, str] = {}
    for record in side_records(sink.session.store, path):
        call = fields_of(record.get("attachment"))
        purpose = text_of(call.get("source"))
        answer = fields_of(call.get("came"))
        if "sent" in call:
            models[purpose] = text_of(fields_of(call["sent"]).get("model"))
        if request := answer.get("requestId") or record.get("uuid"):
            sink.record(line, from_stored(record.get("timestamp")))
            tell_usage(sink, {"id": request, "model": models.get(purpose), "usage": answer.get("usage")})


def _tell(sink: Sink, reply: str, model: str, usage: Json, tier: str, is_sum: bool = False) -> None:
    counts = counts_of(usage, _TOKENS)
    if any(counts):  # Zeros are no request, and must not replace what an earlier row of the reply said.
        hour_write = count_of(fields_of(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))
        sink.usage(reply, model, *counts, hour_write=hour_write, tier=tier, is_sum=is_sum)
