"""Purging the vectors of sessions. They give their text away in part, and no search could find it in them."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._index import session_vectors
from dejavu._index.query import query_stale_index
from dejavu._sessions.removal import Removal


def files(env: Environment) -> list[str]:
    return [session_vectors.STORE.path(env) + ending for ending in ("", "-journal")]


def purge(env: Environment, removal: Removal) -> None:
    """Only those of sessions that the index has kept through its own purge stay."""
    if session_vectors.STORE.exists(env):
        clean = query_stale_index(env, None, lambda view: list(view.all())) or []
        session_vectors.purge_vectors(env, {(session.locator, session.stamp) for session in clean})
