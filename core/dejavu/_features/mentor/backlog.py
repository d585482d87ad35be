"""Which sessions there are to learn from."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.results import SkippedStore
from dejavu._features.mentor.references import has_transcript, key_of
from dejavu._index.query import query_index
from dejavu._search.filters import Filters


def list_sessions(env: Environment, filters: Filters) -> tuple[list[Session], list[SkippedStore]]:
    """The sessions with their stamps, and the stores that could not be read."""
    sessions, refreshed = query_index(env, filters.sources, lambda view: view.sessions(), use_index=filters.use_index)
    # Of several files with one address, the address leads to the latest.
    by_age = sorted(
        filter(has_transcript, sessions.values()), key=lambda session: (not session.superseded, session.last_active)
    )
    latest = {key_of(session): session for session in by_age}
    wanted = [
        session
        for session in reversed(latest.values())
        if filters.admits(session) and filters.covers(session.last_active)
    ]
    return wanted, refreshed.skipped
