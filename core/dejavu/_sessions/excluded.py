"""Exclusions for a session that did not come from the index, such as one named by its path."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._index.exclusions import discard_if_outdated
from dejavu._index.remembered import excluded_sessions
from dejavu._sessions.transcript import EXCLUDED, load_transcript
from dejavu._sources.excluded import exclusions_of


def refuse_if_excluded(env: Environment, session: Session) -> None:
    """Any other is read without its excluded calls from now on."""
    session.store.exclusions = exclusions_of(env)
    if session.store.exclusions:
        discard_if_outdated(env)
        if any(session.locator == other.locator for other in excluded_sessions(env.index_path)):
            raise DejavuError(EXCLUDED)
        load_transcript(session)  # It raises for an excluded one.
