"""Adding up tokens, and what they would cost at the list prices that come with genai-prices. Nothing is fetched."""

from __future__ import annotations

import marshal
import os
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import PathFinder
from itertools import pairwise
from operator import add, mul

from dejavu._base.model import Session
from dejavu._base.text.amounts import dollars
from dejavu._base.times import to_epoch
from dejavu._facts.queries import IN_PERIOD, Facts
from dejavu._index.derived import session_key
from dejavu._index.rows import number_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.copies import Copied
    from dejavu._services.price_table import Rate
    from dejavu._sessions.results import CacheReloads, CostByKind, ModelUsage, Spending

    #: Its time, position, model, rates (none without a price), size, and counts as `Bill.of` takes them.
    Request = tuple[str, int, str, tuple[float, ...], int, tuple[int, ...]]

#: All of a request's input. Some models charge more for a large one, and a sum says nothing of its requests' sizes.
_SIZE = "(NOT is_sum) * (fresh + cache_read + cache_write)"
#: How long providers promise to keep a cache that is not used.
_CACHE_SECONDS = 300
_HOUR_SECONDS = 3600
#: The end of a conversation is often not cached yet. A larger share of it that is missing was lost.
_LEAST_LOST = 0.25


class Prices:
    """The library is slow to import, so each model's rates are taken from it once and kept with the facts."""

    def __init__(self, facts: Facts) -> None:
        self._connection = facts.connection
        self._rates: dict[tuple[str, str], list[Rate]] = {}
        library = PathFinder.find_spec("genai_prices")
        #: Changes when the library is upgraded.
        self._stamp = os.stat(library.origin).st_mtime_ns if library and library.origin else 0

    def by_hour(
        self, session: Session, copied: Copied, since: str = "", until: str = ""
    ) -> Iterator[tuple[str, str, Bill]]:
        """A session's own requests between two times, summed where they have one price, with their hour and model."""
        key = session_key(session.locator)
        kinds = self._connection.execute("SELECT DISTINCT model, tier FROM usage WHERE session = ?", (key,)).fetchall()
        steps = {size for kind in kinds for _, size, _ in self._rates_of(*kind) if size}
        query = f"""SELECT substr(time, 1, 13), model, tier, min({_SIZE}),
            sum(fresh), sum(output), sum(cache_read), sum(cache_write), sum(hour_write)
            FROM usage WHERE session = ?3 AND {IN_PERIOD} AND key NOT IN ({number_list(copied.keys)})
            GROUP BY 1, 2, 3{"".join(f", {_SIZE} >= {size}" for size in sorted(steps))}"""
        for hour, model, tier, size, *counts in self._connection.execute(query, (since, until, key)).fetchall():
            hour = hour or session.last_active[:13]
            yield hour, model, Bill.of(counts, self._rates_at(model, tier, hour, size))

    def requests(self, session: Session, copied: Copied) -> list[Request]:
        """A session's own requests, one by one and in order."""
        query = f"""SELECT time, position, model, tier, {_SIZE}, fresh, output, cache_read, cache_write, hour_write
            FROM usage WHERE session = ? AND key NOT IN ({number_list(copied.keys)})
            AND fresh + output + cache_read + cache_write ORDER BY time, rowid"""
        rows = self._connection.execute(query, (session_key(session.locator),)).fetchall()
        undated = session.last_active
        return [
            (row[0], row[1], row[2], self._rates_at(row[2], row[3], row[0] or undated, row[4]), row[4], row[5:])
            for row in rows
        ]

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
    __slots__ = ("counts", "costs", "unpriced")

    def __init__(self) -> None:
        #: Fresh input, output, cache reads and cache writes: their tokens, and their US dollars.
        self.counts = [0, 0, 0, 0]
        self.costs = [0.0, 0.0, 0.0, 0.0]
        self.unpriced = 0

    @classmethod
    def of(cls, counts: Sequence[int], rates: Sequence[float]) -> Bill:
        """The last count is the part of the cache writes that is kept for an hour. Without rates there is no price."""
        bill = cls()
        fresh, output, read, written, hour = counts
        bill.counts = [fresh, output, read, written]
        if rates:
            bill.costs = [*map(mul, counts[:3], rates), (written - hour) * rates[3] + hour * rates[4]]
        else:
            bill.unpriced = sum(bill.counts)
        return bill

    def add(self, other: Bill) -> None:
        self.counts = list(map(add, self.counts, other.counts))
        self.costs = list(map(add, self.costs, other.costs))
        self.unpriced += other.unpriced

    def as_json(self) -> Spending:
        fresh, output, read, written = self.counts
        total = sum(self.counts)
        result: Spending = {
            "tokens": {"input": fresh, "output": output, "cacheRead": read, "cacheWrite": written, "total": total}
        }
        if total > self.unpriced:
            result["costUsd"] = round(sum(self.costs), 6)
        if self.unpriced:
            result["unpricedTokens"] = self.unpriced
        return result

    def by_kind(self) -> CostByKind:
        fresh, output, read, written = (round(cost, 6) for cost in self.costs)
        return {"input": fresh, "output": output, "cacheRead": read, "cacheWrite": written}


class Reloads:
    """The requests that sent a conversation anew, because its cache had expired during a pause."""

    def __init__(self) -> None:
        self.count = self.tokens = 0
        #: What they cost beyond reading the same tokens from the cache.
        self.cost = 0.0

    def follow(self, requests: Sequence[Request]) -> None:
        """Those of one transcript. A cache is also lost to a compaction or another model, which is no expiry."""
        lifetime = _CACHE_SECONDS
        for (then, _, model_before, _, before, earlier), (now, _, model, rates, size, counts) in pairwise(requests):
            if earlier[3]:
                lifetime = _HOUR_SECONDS if earlier[4] else _CACHE_SECONDS
            lost = before - counts[2]
            if model != model_before or size < before or not any(earlier[2:]) or lost <= before * _LEAST_LOST:
                continue
            start, end = to_epoch(then), to_epoch(now)
            if start and end and end - start > lifetime:
                self.count += 1
                self.tokens += lost
                if rates:
                    paid = Bill.of((counts[0], 0, 0, *counts[3:]), rates)
                    self.cost += lost * (sum(paid.costs) / sum(paid.counts) - rates[2])

    def as_json(self) -> CacheReloads:
        result: CacheReloads = {"count": self.count, "tokens": self.tokens}
        if self.cost > 0:
            result["costUsd"] = round(self.cost, 6)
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


def kinds_of_cost(costs: CostByKind) -> str:
    """Like `cache read $2.10 · output $0.70`, the dearest first."""
    kinds = {"input": costs["input"], "output": costs["output"]}
    kinds |= {"cache read": costs["cacheRead"], "cache write": costs["cacheWrite"]}
    return " · ".join(f"{kind} {dollars(cost)}" for kind, cost in sorted(kinds.items(), key=lambda it: -it[1]) if cost)
