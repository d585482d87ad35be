"""Adding up tokens, and what they would cost at the list prices that come with genai-prices. Nothing is fetched."""

from __future__ import annotations

import marshal
import os
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import PathFinder
from operator import mul

from dejavu._base.model import Session
from dejavu._base.text.amounts import dollars
from dejavu._index.derived import session_key
from dejavu._index.rows import number_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.copies import Copied
    from dejavu._facts.queries import Facts
    from dejavu._services.price_table import Rate
    from dejavu._sessions.results import ModelUsage, Spending

#: All of a request's input. Some models charge more for a large one, and a sum says nothing of its requests' sizes.
_SIZE = "(NOT is_sum) * (fresh + cache_read + cache_write)"


class Prices:
    """The library is slow to import, so each model's rates are taken from it once and kept with the facts."""

    def __init__(self, facts: Facts) -> None:
        self._connection = facts.connection
        self._rates: dict[tuple[str, str], list[Rate]] = {}
        library = PathFinder.find_spec("genai_prices")
        #: Changes when the library is upgraded.
        self._stamp = os.stat(library.origin).st_mtime_ns if library and library.origin else 0

    def by_hour(self, session: Session, copied: Copied) -> Iterator[tuple[str, str, list[int], float | None]]:
        """A session's own requests, summed where they have one price: their hour, model, tokens and US dollars.

        The dollars are None for a model or a tier that the table lacks.
        """
        key = (session_key(session.locator),)
        kinds = self._connection.execute("SELECT DISTINCT model, tier FROM usage WHERE session = ?", key).fetchall()
        steps = {size for kind in kinds for _, size, _ in self._rates_of(*kind) if size}
        query = f"""SELECT substr(time, 1, 13), model, tier, min({_SIZE}), sum(min(hour_write, cache_write)),
            sum(fresh), sum(output), sum(cache_read), sum(cache_write)
            FROM usage WHERE session = ? AND key NOT IN ({number_list(copied.keys)})
            GROUP BY 1, 2, 3{"".join(f", {_SIZE} >= {size}" for size in sorted(steps))}"""
        for hour, model, tier, size, hour_write, *counts in self._connection.execute(query, key).fetchall():
            hour = hour or session.last_active[:13]
            rates = self._rates_at(model, tier, hour, size)
            billed = (*counts[:3], counts[3] - hour_write, hour_write)
            yield hour, model, counts, sum(map(mul, billed, rates)) if rates else None

    def _rates_at(self, model: str, tier: str, hour: str, size: int) -> tuple[float, ...]:
        for day, least_size, rates in self._rates_of(model, tier):
            if size >= least_size and (hour >= day or not hour):
                return rates
        return ()

    def _rates_of(self, model: str, tier: str) -> list[Rate]:
        if model and (model, tier) not in self._rates:
            name = f"{model} {tier}"
            query = "SELECT rates FROM rates WHERE model = ? AND stamp = ?"
            if kept := self._connection.execute(query, (name, self._stamp)).fetchone():
                rates = marshal.loads(kept[0])
            else:
                from dejavu._services.price_table import rates_of

                rates = rates_of(model, tier)
                values = (name, self._stamp, marshal.dumps(rates))
                self._connection.execute("REPLACE INTO rates VALUES (?, ?, ?)", values)
            self._rates[model, tier] = rates
        return self._rates.get((model, tier), [])


class Bill:
    __slots__ = ("counts", "cost", "unpriced")

    def __init__(self) -> None:
        #: Fresh input, output, cache reads and cache writes.
        self.counts = [0, 0, 0, 0]
        self.cost = 0.0
        self.unpriced = 0

    def add(self, counts: Sequence[int], cost: float | None) -> None:
        """`cost` is None for a model that has no price."""
        for at, count in enumerate(counts):
            self.counts[at] += count
        if cost is None:
            self.unpriced += sum(counts)
        else:
            self.cost += cost

    def as_json(self) -> Spending:
        fresh, output, read, written = self.counts
        total = sum(self.counts)
        result: Spending = {
            "tokens": {"input": fresh, "output": output, "cacheRead": read, "cacheWrite": written, "total": total}
        }
        if total > self.unpriced:
            result["costUsd"] = round(self.cost, 6)
        if self.unpriced:
            result["unpricedTokens"] = self.unpriced
        return result


def by_model(bills: Mapping[str, Bill]) -> list[ModelUsage]:
    """The most used first."""
    ranked = sorted(bills, key=lambda model: (-sum(bills[model].counts), model))
    return [{"model": model or "unknown", **bills[model].as_json()} for model in ranked]


def estimate(spending: Spending) -> str:
    """Like `about $3.10`; "" without a price."""
    if "costUsd" not in spending:
        return ""
    if spending["costUsd"] < 0.005:
        return "" if "unpricedTokens" in spending else "under $0.01"
    return f"{'at least' if 'unpricedTokens' in spending else 'about'} {dollars(spending['costUsd'])}"
