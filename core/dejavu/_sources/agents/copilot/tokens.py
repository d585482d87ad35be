"""Copilot CLI's tokens: of each request in newer releases, and in older ones only the totals at each exit."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.content import count_of, counts_of, fields_of, text_of
from dejavu._sources.sink import Sink

_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")


class Tokens:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._has_requests = False
        #: By model, at the last exit.
        self._totals: dict[str, list[int]] = {}
        self._replies_since_exit = 0

    def feed(self, key: str, kind: str, data: Json) -> None:
        if kind == "assistant.message":
            self._replies_since_exit += 1
        elif kind == "session.usage_record":
            self._has_requests = True
            usage = fields_of(data.get("usage"))
            self._tell(key, text_of(usage.get("model")), counts_of(usage, _TOKENS))
        elif kind == "session.compaction_complete":  # It is in neither the records nor the totals.
            usage = fields_of(data.get("compactionTokensUsed"))
            model = text_of(usage.get("model")) or "".join(self._sink.session.models[-1:])
            self._tell(key, model, counts_of(usage, _TOKENS), is_sum=count_of(usage.get("requestCount")) > 1)
        elif kind == "session.shutdown" and not self._has_requests:
            self._exit(key, {model: fields_of(it) for model, it in fields_of(data.get("modelMetrics")).items()})

    def _exit(self, key: str, metrics: dict[str, Json]) -> None:
        """After a resume the totals may go on from where they were, or start again."""
        requests = sum(count_of(fields_of(each.get("requests")).get("count")) for each in metrics.values())
        has_restarted = 0 < requests <= self._replies_since_exit
        self._replies_since_exit = 0
        for model, each in metrics.items():
            totals = counts_of(each.get("usage"), _TOKENS)
            added = [now - before for now, before in zip(totals, self._totals.get(model, [0] * 4), strict=True)]
            self._tell(f"{key}:{model}", model, totals if has_restarted or min(added) < 0 else added, is_sum=True)
            self._totals[model] = totals

    def _tell(self, key: str, model: str, counts: list[int], is_sum: bool = False) -> None:
        whole_input, output, read, written = counts
        if any(counts):
            self._sink.usage(key, model, max(0, whole_input - read - written), output, read, written, is_sum=is_sum)
