"""Choosing the sessions that the ranker reads closely, for `find`, `recall` and the browser."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice

from dejavu._base.model import Session
from dejavu._index.view import IndexView
from dejavu._search.relevance import CLOSE_LOOKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._search.time_hints import TimeHint

#: So many of the closest in meaning are read closely too, whatever their words.
_NEAREST = 10


def shortlist(
    view: IndexView,
    estimates: dict[int, float],
    size: int | None = CLOSE_LOOKS,
    hint: TimeHint | None = None,
    nearest: Iterable[str] = (),
    admits: Callable[[Session], bool] | None = None,
) -> list[Session]:
    """The best by their estimates and the hinted time, then the first of the locators that are `nearest` in meaning."""
    if hint:
        estimates = {row: estimates[row] + hint.bonus(start, end) for row, start, end in view.spans(estimates)}
    by_words = view.in_order(view.best_first(estimates, None if admits else size))
    by_meaning = filter(None, map(view.by_locator, nearest))
    chosen = [*islice(filter(admits, by_words), size), *islice(filter(admits, by_meaning), _NEAREST)]
    return list({session.row: session for session in chosen}.values())
