"""Which sessions there are to learn from."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.model import PROMPTS_ONLY, Session, Store
from dejavu._base.results import SkippedStore
from dejavu._features.mentor.references import has_transcript, key_of
from dejavu._index.listing import look_at
from dejavu._index.query import query_index
from dejavu._index.stores import existing_stores
from dejavu._search.filters import Filters

#: For sharing out the work, where a session is no file of its own.
_USUAL_BYTES = 256 << 10


def list_sessions(env: Environment, filters: Filters) -> tuple[list[Session], list[SkippedStore]]:
    """The sessions with their stamps, and the stores that could not be read.

    Building an index first would read the history twice. So where there is none, and no session has to be told from
    its copies or left out, the stores are only listed; such a session has no `row`, and no facts until it is read.
    """
    stores = [store for store in existing_stores(env, filters.sources) if store.status != PROMPTS_ONLY]
    narrows = filters.project or filters.since or filters.until or env.setting("excludedProjects", vital=True)
    has_copies = any(store.home or store.status or store.fallback for store in stores)
    if stores and not (narrows or has_copies or os.path.exists(env.index_path) or env.setting("homes")):
        return _listed(stores)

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


def _listed(stores: list[Store]) -> tuple[list[Session], list[SkippedStore]]:
    sessions = []
    problems = []
    for store in stores:
        listing = look_at(store)
        for locator, stamp in listing.list_sessions(store).items():
            sessions.append(session := Session(store, locator))
            session.stamp = stamp
            try:
                session.size = os.path.getsize(locator)
            except OSError:
                session.size = _USUAL_BYTES
        problems += listing.problems
    return sessions, problems
