"""The sessions that weigh most."""

from __future__ import annotations

import heapq

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._facts.spending import Bill
from dejavu._features.stats.results import TopSession
from dejavu._sessions.cards import card


class Ranking:
    """Keeps only the best so far, since a history can have very many sessions."""

    def __init__(self, env: Environment, metric: str, size: int) -> None:
        self._env = env
        self._metric = metric
        self._size = size
        self._heap: list[tuple[tuple[float, ...], str, Session, Bill, int, int]] = []

    def offer(self, session: Session, bill: Bill, messages: int, size: int) -> None:
        """By cost, sessions without a price follow the others in the order of their tokens."""
        tokens = sum(bill.counts)
        weights = {"messages": (messages,), "tokens": (tokens,), "bytes": (size,)}
        weight = weights.get(self._metric, (sum(bill.costs), tokens))
        if any(weight):
            push = heapq.heappush if len(self._heap) < self._size else heapq.heappushpop
            push(self._heap, (weight, session.locator, session, bill, messages, size))

    def best(self) -> list[TopSession]:
        return [
            {**card(self._env, session), **bill.as_json(), "messages": messages, "bytes": size}
            for _, _, session, bill, messages, size in sorted(self._heap, reverse=True)
        ]
