"""Choosing the sessions that the ranker reads closely, for `find`, `recall` and the browser."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice

from dejavu._base.model import Session
from dejavu._index.view import IndexView
from dejavu._search.relevance import CLOSE_LOOKS, Ranker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._search.hints import Hints

#: So many of the closest in meaning are read closely too, whatever their words.
_NEAREST = 10
#: So many times as many get a look at their title, opening, agent and project.
_GLANCES = 4


def shortlist(
    view: IndexView,
    ranker: Ranker,
    estimates: dict[int, float],
    size: int | None = CLOSE_LOOKS,
    hints: Hints | None = None,
    nearest: Iterable[str] = (),
    admits: Callable[[Session], bool] | None = None,
) -> list[Session]:
    """The best by their estimates and the hints, then the first of the locators that are `nearest` in meaning."""
    if hints and hints.time:
        estimates = {row: estimates[row] + hints.time.bonus(start, end) for row, start, end in view.spans(estimates)}
    reach = size and size * _GLANCES
    by_words = list(islice(filter(admits, view.in_order(view.best_first(estimates, None if admits else reach))), reach))
    by_words.sort(
        key=lambda it: (estimates[it.row] + ranker.glance(it)) * (hints.factor(it) if hints else 1), reverse=True
    )
    by_meaning = filter(None, map(view.by_locator, nearest))
    chosen = [*by_words[:size], *islice(filter(admits, by_meaning), _NEAREST)]
    return list({session.row: session for session in chosen}.values())
