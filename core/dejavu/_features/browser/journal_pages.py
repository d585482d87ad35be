"""The journal a page at a time: a week or a day, as a stand-up note."""

from __future__ import annotations

from datetime import date, timedelta
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._features.overview.journal import journal
from dejavu._features.overview.note import stand_up_note
from dejavu._search.filters import Filters


class JournalPage(NamedTuple):
    first: date
    last: date
    #: Markdown, masked; "" if no session was active.
    note: str


def journal_page(env: Environment, last: date, days: int, skips_back: bool) -> JournalPage:
    """So many days up to the last. If they are empty and it `skips_back`, those up to the last day with a session."""
    first = last - timedelta(days - 1)
    result = journal(env, Filters(env, since=first.isoformat(), until=last.isoformat(), local_days=True))
    if skips_back and not result["days"] and "lastActive" in result:
        return journal_page(env, date.fromisoformat(result["lastActive"]), days, skips_back=False)
    for problem in result["skippedStores"]:
        env.warn(problem["error"])
    env.redactor.document(result)
    return JournalPage(first, last, stand_up_note(result))
