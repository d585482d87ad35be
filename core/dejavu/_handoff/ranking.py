"""`find`'s ranking without the sessions that are left out."""

from __future__ import annotations

from dejavu._search.find import Ranking, rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._index.view import IndexView
    from dejavu._search.filters import Filters


def rank_others(
    view: IndexView, terms: list[str], filters: Filters, excluded: set[int], user_only: bool = False
) -> tuple[Ranking, int]:
    """The hits whose rows are not excluded, and how many were."""
    ranking = rank(view, terms, filters, user_only)
    kept = [hit for hit in ranking.hits if hit.session.row not in excluded]
    dropped = len(ranking.hits) - len(kept)
    if dropped and not kept:
        # The caller has just been told every term, and must not hide the session that has most of them.
        others = rank(view, terms, filters.narrowed(without=excluded), user_only)
        if others.hits:
            return others, dropped
    return Ranking(terms, ranking.required, kept), dropped
