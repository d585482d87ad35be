"""The tokens of each request, and the limits. Older releases store only a running total, and repeat it at will."""

from __future__ import annotations

from dejavu._base.model import FLEX, PRIORITY, Json
from dejavu._base.times import from_epoch_ms, from_stored, to_epoch
from dejavu._sources.content import count_of, counts_of, fields_of, text_of
from dejavu._sources.sink import Sink

#: Input includes what was read from the cache and written to it, and output includes reasoning.
_COUNTS = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
#: Codex asks for its fast mode as the API's priority tier.
_TIERS = {"fast": PRIORITY, "priority": PRIORITY, "flex": FLEX}
#: Larger figures in a limit are damage.
_MOST_PERCENT = 1000
_MOST_SECONDS = 1 << 31


class Tokens:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._model = self._tier = ""
        self._has_usage_records = False
        self._totals: set[tuple[int, ...]] = set()
        #: The highest running total so far, and whether this thread reached it itself.
        self._highest: tuple[int, ...] = (0,) * len(_COUNTS)
        self._is_highest_own = False

    def follow(self, record: Json, position: int, is_own: bool) -> None:
        """Takes any record. One that is inherited costs nothing, but its settings and its total carry on."""
        kind = record.get("type")
        payload = fields_of(record.get("payload"))
        if is_own and payload.get("rate_limits"):
            self._begin(record, position)
            self._tell_limits(fields_of(payload["rate_limits"]))
        if kind == "turn_context":
            self._model = text_of(payload.get("model"))
            self._tier = _tier_in(payload, self._tier)
        elif kind == "token_usage_record" and is_own:
            # These also cover a compaction on the server, which the running total leaves out.
            self._has_usage_records = True
            reply = text_of(payload.get("response_id")) or f"{self._sink.session.id}:{position}"
            self._begin(record, position)
            self._tell(reply, _counts(payload.get("usage")), payload)
        elif payload.get("type") == "thread_settings_applied":
            settings = fields_of(payload.get("thread_settings"))
            self._model = self._model or text_of(settings.get("model"))
            self._tier = _tier_in(settings, "")  # All settings are listed, but for those that are unset.
        elif payload.get("type") == "token_count" and not self._has_usage_records:
            self._begin(record, position)
            self._count(fields_of(payload.get("info")), position, is_own)

    def _begin(self, record: Json, position: int) -> None:
        self._sink.record(position, from_stored(record.get("timestamp")))

    def _tell_limits(self, limits: Json) -> None:
        name = text_of(limits.get("limit_name")) or text_of(limits.get("limit_id")) or "codex"
        for window in map(fields_of, (limits.get("primary"), limits.get("secondary"))):
            used = window.get("used_percent")
            minutes = count_of(window.get("window_minutes"))
            if isinstance(used, (int, float)) and 0 <= used < _MOST_PERCENT and 0 <= minutes < _MOST_SECONDS:
                self._sink.limit(name, minutes, used, from_stored(window.get("resets_at")) or self._reset_in(window))

    def _reset_in(self, window: Json) -> str:
        """Older releases count from the record's time."""
        seconds = count_of(window.get("resets_in_seconds"))
        now = to_epoch(self._sink.timestamp) if 0 < seconds < _MOST_SECONDS else None
        return from_epoch_ms((now + seconds) * 1000) if now else ""

    def _count(self, info: Json, position: int, is_own: bool) -> None:
        session = self._sink.session
        total = _counts(info.get("total_token_usage"))
        last = _counts(info.get("last_token_usage"))
        if not any(total):
            if is_own:
                self._tell(f"{session.id}:{position}", last, info)
            return
        if total in self._totals:
            return
        self._totals.add(total)
        if is_own:
            # The running total names the reply, since a fork's copy has the same one.
            reply = f"{session.family or session.id}:{total[0]}:{total[1]}"
            self._tell(reply, last, info)
            # Requests that only the total shows. At a thread's first count, those could be its parent's.
            unlisted = tuple(now - own - before for now, own, before in zip(total, last, self._highest, strict=True))
            if (self._is_highest_own or "last_token_usage" not in info) and min(unlisted) >= 0:
                self._tell(f"{reply}:before", unlisted, info, is_sum=True)
        if total > self._highest:
            self._highest = total
            self._is_highest_own = is_own

    def _tell(self, reply: str, counts: tuple[int, ...], fields: Json, is_sum: bool = False) -> None:
        if any(counts):
            sent, output, cached, written = counts
            model = text_of(fields.get("model")) or self._model
            fresh = max(0, sent - cached - written)
            tier = _tier_in(fields, self._tier)
            self._sink.usage(reply, model, fresh, output, cached, written, tier=tier, is_sum=is_sum)


def _counts(usage: object) -> tuple[int, ...]:
    return tuple(counts_of(usage, _COUNTS))


def _tier_in(fields: Json, otherwise: str) -> str:
    name = text_of(fields.get("service_tier"))
    return _TIERS.get(name, "") if name else otherwise
