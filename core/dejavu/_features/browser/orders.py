"""The orders that the list can be put in."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from operator import attrgetter

from dejavu._features.browser.catalog import CatalogEntry


class Order(Enum):
    """The value is how the screen names it."""

    BEST = "best first"
    NEWEST = "newest first"
    DEAREST = "by cost"
    LARGEST = "by size"

    @property
    def following(self) -> Order:
        orders = list(Order)
        return orders[(orders.index(self) + 1) % len(orders)]


def in_order(rows: list[CatalogEntry], order: Order, cost_of: Callable[[CatalogEntry], float]) -> list[CatalogEntry]:
    """A search gives the best or the newest first by itself. Costs come later than its rows, so sorting is apart."""
    if order is Order.DEAREST:
        return sorted(rows, key=cost_of, reverse=True)
    if order is Order.LARGEST:
        return sorted(rows, key=attrgetter("session.size"), reverse=True)
    return rows
