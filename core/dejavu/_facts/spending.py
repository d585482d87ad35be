"""Adding up tokens, and what they would cost at the list prices that come with genai-prices. Nothing is fetched."""

from __future__ import annotations

import marshal
import os
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import PathFinder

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

#: All of a request's input. Some models charge more for a large one.
_SIZE = "fresh + cache_read + cache_write"


class Prices:
    """The library is slow to import, so each model's rates are taken from it once and kept with the facts."""

    def __init__(self, facts: Facts) -> None:
        self._connection = facts.connection
        self._rates: dict[str, list[Rate]] = {"": []}
        library = PathFinder.find_spec("genai_prices")
        #: Changes when the library is upgraded.
        self._stamp = os.stat(library.origin).st_mtime_ns if library and library.origin else 0

    def by_hour(self, session: Session, copied: Copied) -> Iterator[tuple[str, str, list[int], float | None]]:
        """A session's own requests, summed where they have one price: their hour, model, tokens and US dollars.

        The dollars are None for a model that the table lacks.
        """
        key = (session_key(session.locator),)
        models = self._connection.execute("SELECT DISTINCT model FROM usage WHERE session = ?", key).fetchall()
        tiers = {size for (model,) in models for _, size, _ in self._rates_of(model) if size}
        query = f"""SELECT substr(time, 1, 13), model, min({_SIZE}),
            sum(fresh), sum(output), sum(cache_read), sum(cache_write)
            FROM usage WHERE session = ? AND key NOT IN ({number_list(copied.keys)})
            GROUP BY 1, 2{"".join(f", {_SIZE} >= {size}" for size in sorted(tiers))}"""
        for hour, model, size, *counts in self._connection.execute(query, key).fetchall():
            hour = hour or session.last_active[:13]
            yield hour, model, counts, self._cost(model, hour, counts, size)

    def _cost(self, model: str, hour: str, counts: Sequence[int], size: int) -> float | None:
        for day, least_size, rates in self._rates_of(model):
            if size >= least_size and (hour >= day or not hour):
                return sum(count * rate for count, rate in zip(counts, rates, strict=True))
        return None

    def _rates_of(self, model: str) -> list[Rate]:
        if model not in self._rates:
            query = "SELECT rates FROM rates WHERE model = ? AND stamp = ?"
            if kept := self._connection.execute(query, (model, self._stamp)).fetchone():
                self._rates[model] = marshal.loads(kept[0])
            else:
                from dejavu._services.price_table import rates_of

                self._rates[model] = rates_of(model)
                values = (model, self._stamp, marshal.dumps(self._rates[model]))
                self._connection.execute("REPLACE INTO rates VALUES (?, ?, ?)", values)
        return self._rates[model]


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
