"""The limits that agents recorded in their transcripts. No account is asked."""

from __future__ import annotations

from dejavu._base.model import Session
from dejavu._base.results import omit_empty
from dejavu._facts.queries import Facts
from dejavu._features.stats.results import Limit
from dejavu._index.derived import session_key
from dejavu._search.filters import Filters


def latest_limits(facts: Facts, sessions: list[Session], filters: Filters) -> list[Limit]:
    """The windows of each allowance's last record in the period. One that it no longer lists is gone."""
    stores = {session_key(session.locator): session.store for session in sessions}
    latest: dict[tuple[str, str, str], dict[int, Limit]] = {}
    query = "SELECT session, time, name, minutes, used_percent, resets FROM limits WHERE time != '' ORDER BY time DESC"
    for key, time, name, minutes, used, resets in facts.connection.execute(query):
        if key not in stores or not filters.covers(time):
            continue
        store = stores[key]
        windows = latest.setdefault((store.source, store.home, name), {})
        if all(window["recordedAt"] == time for window in windows.values()):
            limit: Limit = {
                "source": store.source,
                "home": store.home,
                "name": name,
                "windowMinutes": minutes,
                "usedPercent": used,
                "recordedAt": time,
                "resetsAt": resets,
            }
            windows[minutes] = omit_empty(limit, "home", "windowMinutes", "resetsAt")
    return [windows[minutes] for _, windows in sorted(latest.items()) for minutes in sorted(windows)]
