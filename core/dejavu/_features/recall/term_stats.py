"""How rare each of a question's terms is in the history, from one scan of it."""

from __future__ import annotations

from collections.abc import Iterable
from math import log

from dejavu._features.recall.passages import Passages
from dejavu._features.recall.terms import Term
from dejavu._index.blocks import DIALOGUE
from dejavu._index.view import IndexView


class TermStats:
    """How often each term occurs in each session. Counted as substrings, until `correct` has been called."""

    def __init__(self, view: IndexView, terms: list[Term]) -> None:
        self.outlines = view.outlines()
        shown = {row for row, _, _, _ in self.outlines}
        self._messages = sum(messages for _, messages, _, _ in self.outlines)
        self.typical_messages = max(1, self._messages / max(1, len(self.outlines)))
        owners = [at for at, term in enumerate(terms) for _ in term.needles]
        self.counts: dict[int, list[int]] = {}
        for _, row, counts in view.scan(DIALOGUE, [needle for term in terms for needle in term.needles]):
            if row in shown and row not in self.counts and len(owners) == len(terms):
                self.counts[row] = list(counts)
            elif row in shown:
                totals = self.counts.setdefault(row, [0] * len(terms))
                for owner, count in zip(owners, counts, strict=True):
                    totals[owner] += count
        columns = list(zip(*self.counts.values(), strict=True)) or [()] * len(terms)
        self._holders: list[float] = [len(column) - column.count(0) for column in columns]
        self._totals: list[float] = [sum(column) for column in columns]

    def correct(self, sample: list[Passages]) -> None:
        """Discount `art` in `start` and the like, by their share in the sessions that were read closely."""
        for at in range(len(self._totals)):
            rough = [self.counts[it.session.row][at] for it in sample]
            exact = [sum(it.found[at][1]) for it in sample]
            if any(rough):
                self._totals[at] *= min(1, sum(exact) / sum(rough))
                self._holders[at] *= sum(min(1, count) for count in exact) / (len(rough) - rough.count(0))

    def rarity_in_sessions(self) -> list[float]:
        sessions = len(self.outlines)
        return _shares(log(1 + (max(0, sessions - it) + 0.5) / (it + 0.5)) if it else 0 for it in self._holders)

    def rarity_in_messages(self) -> list[float]:
        return _shares(log(2 + self._messages / (total + 0.5)) if total else 0 for total in self._totals)


def _shares(weights: Iterable[float]) -> list[float]:
    """They add up to 1. A word that was never said gets less than a rare one, since it may be a slip."""
    weights = list(weights)
    absent = sum(weights) / len(weights) / 2 or 1
    total = sum(weight or absent for weight in weights)
    return [(weight or absent) / total for weight in weights]
