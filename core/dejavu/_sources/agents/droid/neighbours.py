"""What only the files beside a Droid transcript know: its tokens, and which subagents it started."""

from __future__ import annotations

import os

from dejavu._base.disk import names_in, side_bytes
from dejavu._sources.content import counts_of, fields_of, text_of
from dejavu._sources.decoding import parsed_if_json, side_document
from dejavu._sources.files import stem
from dejavu._sources.sink import Sink

_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
_HEADER_BYTES = 16 << 10


def report_usage(sink: Sink, is_fork: bool) -> None:
    session = sink.session
    folder = os.path.dirname(sink.session.locator)
    model, counts = _totals(folder, stem(session.locator))
    # What follows a compaction starts out with the earlier totals, a fork with none.
    if session.origin and not is_fork:
        inherited = _totals(folder, os.path.basename(session.origin))[1]
        own = [count - before for count, before in zip(counts, inherited, strict=True)]
        counts = own if min(own) >= 0 else counts
    if any(counts):
        sink.usage(session.id or session.locator, model, *counts, is_sum=True)


def _totals(folder: str, name: str) -> tuple[str, list[int]]:
    settings = side_document(os.path.join(folder, f"{name}.settings.json"))
    usage = fields_of(settings.get("tokenUsage"))
    return text_of(settings.get("model")), counts_of(usage, _TOKENS)


def report_subagents(sink: Sink) -> None:
    folder = os.path.dirname(sink.session.locator)
    for name in names_in(folder, ".jsonl"):
        line = side_bytes(os.path.join(folder, name), _HEADER_BYTES).partition(b"\n")[0]
        header = fields_of(parsed_if_json(line.decode("utf-8", "replace"))) if b"callingToolUseId" in line else {}
        if header.get("callingSessionId") == sink.session.id:
            sink.spawned(text_of(header.get("callingToolUseId")), text_of(header.get("id")) or stem(name))
