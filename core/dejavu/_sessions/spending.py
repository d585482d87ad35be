"""Adding up tokens and their price."""

from __future__ import annotations

from dejavu._services.prices import dollars

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from dejavu._sessions.results import ModelUsage, Spending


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


def request_size(counts: Sequence[int]) -> int:
    """All of a request's input. Some models charge more for a large one."""
    fresh, _, read, written = counts
    return fresh + read + written


def estimate(spending: Spending) -> str:
    """Like `about $3.10`; "" without a price."""
    if "costUsd" not in spending:
        return ""
    if spending["costUsd"] < 0.005:
        return "" if "unpricedTokens" in spending else "under $0.01"
    return f"{'at least' if 'unpricedTokens' in spending else 'about'} {dollars(spending['costUsd'])}"
