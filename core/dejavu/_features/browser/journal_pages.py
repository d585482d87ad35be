"""The journal a page at a time: a week or a day, as a stand-up note."""

from __future__ import annotations

from datetime import date, timedelta
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._features.browser.periods import day_number, seconds_of
from dejavu._features.overview.journal import journal
from dejavu._features.overview.note import stand_up_note
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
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
    if skips_back and not result["days"] and (earlier := _active_before(env, first)):
        return journal_page(env, earlier, days, skips_back=False)
    for problem in result["skippedStores"]:
        env.warn(problem["error"])
    env.redactor.document(result)
    return JournalPage(first, last, stand_up_note(result))


def _active_before(env: Environment, day: date) -> date | None:
    """The journal's own `lastActive` is missing when a session ends just before the period, or spans it."""

    def question(view: IndexView) -> int:
        sessions = (session for session in view.all() if session.prompts and not session.subagent)
        days = (day_number(seconds_of(time)) for session in sessions for time in (session.started, session.updated))
        return max((number for number in days if number < day.toordinal()), default=0)

    latest, _ = query_index(env, Filters(env).sources, question, needs_store=False)
    return date.fromordinal(latest) if latest else None
