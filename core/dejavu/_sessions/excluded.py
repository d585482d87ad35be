"""Exclusions for a session that did not come from the index, such as one named by its path."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._index.query import query_index
from dejavu._index.remembered import excluded_in
from dejavu._sessions.transcript import EXCLUDED, load_transcript
from dejavu._sources.excluded import exclusions_of


def refuse_if_excluded(env: Environment, session: Session, use_index: bool) -> None:
    """Any other is read without its excluded calls from now on."""
    session.store.exclusions = exclusions_of(env)
    if session.store.exclusions is None:
        return
    if use_index:  # Only it knows the subagents and copies of an excluded session.
        excluded, _ = query_index(env, [session.source], lambda view: excluded_in(view.connection), needs_store=False)
        if any(session.locator == other.locator for other in excluded):
            raise DejavuError(EXCLUDED)
    load_transcript(session)  # It raises for an excluded one, also outside the stores.
