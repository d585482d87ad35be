"""`find`'s ranking without the sessions that are left out."""

from __future__ import annotations

from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._search.find import rank


class FilteredRanking:
    """The best `limit` hits whose rows are not excluded, or all, and how many there are of each kind."""

    def __init__(
        self,
        view: IndexView,
        terms: list[str],
        filters: Filters,
        excluded: set[int],
        limit: int | None,
        user_only: bool = False,
    ) -> None:
        ranking = rank(view, terms, filters, user_only, limit=limit and limit + len(excluded))
        self.excluded = len(ranking.rows & excluded)
        if ranking.rows and ranking.rows <= excluded:
            # The caller has just been told every term, and must not hide the session that has most of them.
            without = rank(view, terms, filters.narrowed(without=excluded), user_only, limit=limit)
            ranking = without if without.hits else ranking
        self.required = ranking.required
        self.total = len(ranking.rows - excluded)
        self.hits = [hit for hit in ranking.hits if hit.session.row not in excluded][:limit]
