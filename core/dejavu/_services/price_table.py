"""Reading a model's rates from genai-prices, as plain numbers."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, date, datetime, time

from genai_prices import Usage, calc_price
from genai_prices.types import ModelInfo, ModelPrice, StartDateConstraint, TieredPrices

#: From which day, and from which size of request: dollars for a fresh, output, cache-read and cache-write token.
Rate = tuple[str, int, tuple[float, ...]]

_MILLION = 1_000_000
_FIRST_DAY = date(2000, 1, 1)
#: Where a provider has cheaper hours, this gives its daytime price.
_NOON = time(12, tzinfo=UTC)


def rates_of(model: str) -> list[Rate]:
    """The first that applies counts. Empty for an unknown model."""
    known = _look_up(model)
    if known is None:
        return []
    changes = known.prices if isinstance(known.prices, list) else []
    days = {change.constraint.start_date for change in changes if isinstance(change.constraint, StartDateConstraint)}
    rates = []
    for day in sorted({_FIRST_DAY, *days}, reverse=True):
        price = known.get_prices(datetime.combine(day, _NOON))
        if price.input_mtok is None:
            continue
        since = "" if day == _FIRST_DAY else day.isoformat()
        tiers = price.input_mtok.tiers if isinstance(price.input_mtok, TieredPrices) else []
        if tiers and known.context_window:  # A count that no request can reach is a sum of many, of unknown sizes.
            rates.append((since, known.context_window + 1, _per_token(price, 0)))
        for size in sorted({0, *(tier.start + 1 for tier in tiers)}, reverse=True):
            rates.append((since, size, _per_token(price, size)))
    return rates


def _look_up(model: str) -> ModelInfo | None:
    """Agents that reach many providers write `provider/model`."""
    provider, _, name = model.rpartition("/")
    for provider_id in dict.fromkeys((None, provider or None)):
        with suppress(LookupError):
            return calc_price(Usage(), name, provider_id=provider_id).model
    return None


def _per_token(price: ModelPrice, size: int) -> tuple[float, ...]:
    """A provider that names no price for cached input charges it as any input."""
    read = price.input_mtok if price.cache_read_mtok is None else price.cache_read_mtok
    write = price.input_mtok if price.cache_write_mtok is None else price.cache_write_mtok
    rates = []
    for rate in (price.input_mtok, price.output_mtok, read, write):
        if isinstance(rate, TieredPrices):
            rate = next((tier.price for tier in reversed(rate.tiers) if size > tier.start), rate.base)
        rates.append(float(rate or 0) / _MILLION)
    return tuple(rates)
