"""What tokens would cost at the providers' list prices, from the table that comes with genai-prices.

Nothing is fetched. The library is slow to import, so each model's rates are taken from it once and cached.
"""

from __future__ import annotations

import os
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from dejavu._index.derived import Derived

    #: From which day, and above which size of request: dollars for a fresh, output, cache-read and cache-write token.
    Rate = tuple[str, int, tuple[float, ...]]

_RATES = "rates"


class Prices:
    def __init__(self, cache: Derived) -> None:
        self._cache = cache
        self._rates: dict[str, list[Rate]] = {}
        library = PathFinder.find_spec("genai_prices")
        #: Changes when the library is upgraded.
        self._stamp = os.stat(library.origin).st_mtime_ns if library and library.origin else 0

    def cost(self, model: str, timestamp: str, counts: Sequence[int], size: int) -> float | None:
        """In US dollars, or None for a model that the table lacks. `size` is the input of each request."""
        if model not in self._rates:
            self._rates[model] = self._rates_of(model)
        for day, least_size, rates in self._rates[model]:
            if size >= least_size and (timestamp >= day or not timestamp):
                return sum(count * rate for count, rate in zip(counts, rates, strict=True))
        return None

    def _rates_of(self, model: str) -> list[Rate]:
        rates: list[Rate] | None = self._cache.get_named(_RATES, model, self._stamp) if model else []
        if rates is None:
            from dejavu._services.price_table import rates_of

            rates = rates_of(model)
            self._cache.put_named(_RATES, model, self._stamp, rates)
        return rates


def dollars(amount: float) -> str:
    if amount < 0.005:
        return "<$0.01"
    return f"${amount:,.2f}" if amount < 100 else f"${amount:,.0f}"
