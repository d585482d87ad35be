"""Learning from the sessions that are new or have changed."""

from __future__ import annotations

import sqlite3
import time

from dejavu._base.belonging import note_folder
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._base.results import SkippedStore
from dejavu._facts.queries import Facts, query_facts
from dejavu._features.mentor import store
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.references import has_transcript, key_of
from dejavu._features.mentor.results import Learned
from dejavu._features.mentor.settle import settle
from dejavu._features.mentor.store import RULES, storable
from dejavu._index.query import query_index
from dejavu._index.stores import existing_stores
from dejavu._search.filters import Filters

#: What was learned is committed this often, so that an interruption costs little. Each commit settles the whole graph.
_COMMIT_SESSIONS = 5000
_COUNTS = """SELECT (SELECT count(*) FROM sessions WHERE origin != 'chat'), (SELECT count(*) FROM concepts), count(*),
    count(CASE WHEN resolved THEN 1 END), count(CASE WHEN times > 1 THEN 1 END) FROM mistakes"""


class _ScrubbedError(Exception):
    """A scrub ran meanwhile, so what was read may hold text that is gone from the history."""


def learn(env: Environment, filters: Filters, force: bool = False) -> Learned:
    """`force` reads every session again, and takes back the Concepts that were forgotten."""
    started = time.monotonic()
    with GRAPH.write(env) as connection:
        before = {key for (key,) in connection.execute("SELECT key FROM mistakes")}
        if force:
            connection.execute("DELETE FROM forgotten")
    read, skipped = _read_backlog(env, filters, force)
    with GRAPH.write(env) as connection:
        if not store.is_demo(connection):
            connection.execute("UPDATE state SET learned = ?", (store.now(env),))
        new = sum(key not in before for (key,) in connection.execute("SELECT key FROM mistakes"))
        sessions, concepts, mistakes, resolved, recurring = connection.execute(_COUNTS).fetchone()
    return {
        "read": read,
        "new": new,
        "sessions": sessions,
        "concepts": concepts,
        "mistakes": mistakes,
        "resolved": resolved,
        "recurring": recurring,
        "skippedStores": skipped,
        "elapsedMs": round((time.monotonic() - started) * 1000),
    }


def catch_up(env: Environment) -> None:
    """Learn what is new before a question is answered. The demo stays, and a fault is only a warning."""
    filters = Filters(env, subagents=True)
    with GRAPH.read(env) as connection:
        if store.is_demo(connection) or not existing_stores(env, filters.sources):
            return
    try:
        _, skipped = _read_backlog(env, filters, force=False)
    except DejavuError as error:
        env.warn(f"{error}; answering from what was learned before")
        return
    if skipped:
        env.warn("some history could not be read; `dejavu mentor learn` says which")


def _read_backlog(env: Environment, filters: Filters, force: bool) -> tuple[int, list[SkippedStore]]:
    """Returns how many sessions were read. With nothing new, nothing is written."""
    while True:
        try:
            return _try_backlog(env, filters, force)
        except _ScrubbedError:
            continue


def _try_backlog(env: Environment, filters: Filters, force: bool) -> tuple[int, list[SkippedStore]]:
    sessions, skipped = _teaching_sessions(env, filters)
    if GRAPH.exists(env):
        GRAPH.follow_exclusions(env)  # Opening it does not, once the list is empty again.
    with GRAPH.read(env) as connection:
        scrubs = _scrubs(connection)
        known = set(connection.execute("SELECT locator, stamp FROM readings WHERE rules = ?", (RULES,)))
        repositories = dict(connection.execute("SELECT folder, repository FROM folders"))
    _follow_links(env, sessions, repositories)
    changed = [session for session in sessions if force or (storable(session.locator), session.stamp) not in known]
    if not changed:
        return 0, skipped
    for folder in {session.cwd for session in changed}:
        note_folder(env, folder)

    def remember(facts: Facts) -> tuple[int, list[SkippedStore]]:
        for start in range(0, len(facts.sessions), _COMMIT_SESSIONS):
            _remember(env, facts, facts.sessions[start : start + _COMMIT_SESSIONS], scrubs)
            env.report("Learning", min(start + _COMMIT_SESSIONS, len(facts.sessions)), len(facts.sessions))
        return len(facts.sessions), skipped + facts.skipped

    return query_facts(env, changed, remember, use_index=filters.use_index, force=force)


def _follow_links(env: Environment, sessions: list[Session], noted: dict[str, str]) -> None:
    """The index may find a removed worktree's repository long after its sessions were learned."""
    links = {storable(session.cwd): session for session in sessions if session.repository}
    moved = []
    for folder, session in links.items():
        if folder in noted and noted[folder] != storable(session.repository):
            from dejavu._features.mentor.writing import stored_repository

            if (repository := stored_repository(session, env.home)) not in ("", noted[folder]):
                moved.append((repository, folder))
    if moved:
        with GRAPH.write(env) as connection:
            connection.executemany("UPDATE folders SET repository = ? WHERE folder = ?", moved)
            settle(connection)


def _teaching_sessions(env: Environment, filters: Filters) -> tuple[list[Session], list[SkippedStore]]:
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


def _scrubs(connection: sqlite3.Connection) -> int:
    return int(connection.execute("SELECT scrubs FROM state").fetchone()[0])


def _remember(env: Environment, facts: Facts, sessions: list[Session], scrubs: int) -> None:
    from dejavu._features.mentor.writing import write_facts  # Mostly nothing is new.

    has_practice = any(facts.of(session).rows["practice"] for session in sessions)
    with GRAPH.write(env) as connection:
        if _scrubs(connection) != scrubs:
            raise _ScrubbedError
        if store.is_demo(connection):
            if not has_practice:
                return
            store.wipe(connection)
            env.warn("the demo graph has given way to your own history; `dejavu mentor seed --force` brings it back")
        connection.execute("UPDATE state SET learned = ?", (store.now(env),))
        forgotten = dict(connection.execute("SELECT concept, time FROM forgotten"))
        for session in sessions:
            write_facts(connection, facts.of(session), forgotten, env.home)
        if has_practice:
            store.add_learner(env, connection)
        settle(connection)
