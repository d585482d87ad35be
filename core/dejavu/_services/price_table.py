"""Reading a model's rates from genai-prices, as plain numbers."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time

from genai_prices import Usage, calc_price
from genai_prices.types import ModelInfo, ModelPrice, StartDateConstraint, TieredPrices

from dejavu._base.model import BATCH, FAST, FLEX, PRIORITY

#: From which day, and from which size of request: dollars for a token of fresh input, of output, read from the cache,
#: written to it, and written for an hour. Without these, such a request has no price.
Rate = tuple[str, int, tuple[float, ...]]

_MILLION = 1_000_000
_FIRST_DAY = date(2000, 1, 1)
#: Where a provider has cheaper hours, this gives its daytime price.
_NOON = time(12, tzinfo=UTC)
_CONTEXTS = {
    FAST: {"speed": "fast", "service_tier": "fast"},
    PRIORITY: {"service_tier": "priority"},
    FLEX: {"service_tier": "flex"},
    BATCH: {"processing": "batch"},
}
#: Anthropic's rule, for the tables of its resellers that leave the rate out.
_HOUR_WRITE_FACTOR = 2
#: Like `eu.anthropic.claude-…`, whose region has a price of its own.
_BEDROCK_NAME = re.compile(r"(?:[a-z-]{2,8}\.)?[a-z]+\.[a-z]")
#: Claude Code's mark for the larger window.
_WINDOW_MARK = "[1m]"


def rates_of(model: str, tier: str = "") -> list[Rate]:
    """The first that applies counts. Empty for an unknown model."""
    known = _look_up(model)
    if known is None:
        return []
    changes = [*(known.prices if isinstance(known.prices, list) else ()), *(known.price_variants or ())]
    days = {change.constraint.start_date for change in changes if isinstance(change.constraint, StartDateConstraint)}
    rates: list[Rate] = []
    for day in sorted({_FIRST_DAY, *days}, reverse=True):
        moment = datetime.combine(day, _NOON)
        price = known.get_prices(moment, _CONTEXTS.get(tier))
        since = "" if day == _FIRST_DAY else day.isoformat()
        if tier and price == known.get_prices(moment):  # The table lacks the tier, and the standard price is wrong.
            rates.append((since, 0, ()))
        elif price.input_mtok is not None:
            steps = price.input_mtok.tiers if isinstance(price.input_mtok, TieredPrices) else []
            for size in sorted({0, *(step.start + 1 for step in steps)}, reverse=True):
                rates.append((since, size, _per_token(price, size)))
    return rates


def _look_up(model: str) -> ModelInfo | None:
    """Agents that reach many providers write `provider/model`."""
    provider, _, name = model.removesuffix(_WINDOW_MARK).rpartition("/")
    for provider_id in ("aws",) if _BEDROCK_NAME.match(name) else dict.fromkeys((None, provider or None)):
        with suppress(LookupError):
            return calc_price(Usage(), name, provider_id=provider_id).model
    return None


def _per_token(price: ModelPrice, size: int) -> tuple[float, ...]:
    """A provider that names no price for cached input charges it as any input."""

    def dollars(unit: str, otherwise: float) -> float:
        rate = getattr(price, unit)
        if isinstance(rate, TieredPrices):
            rate = next((step.price for step in reversed(rate.tiers) if size > step.start), rate.base)
        return otherwise if rate is None else float(rate) / _MILLION

    fresh = dollars("input_mtok", 0)
    return (
        fresh,
        dollars("output_mtok", 0),
        dollars("cache_read_mtok", fresh),
        dollars("cache_write_mtok", fresh),
        dollars("cache_write_1h_mtok", _HOUR_WRITE_FACTOR * fresh),
    )
