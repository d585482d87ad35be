"""Taking excluded projects out of the graph before anyone looks at it."""

from __future__ import annotations

import json
import sqlite3

from dejavu._base.batches import in_batches
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session
from dejavu._features.mentor.store import WHOLE_GRAPH, compact, drop_sessions, storable
from dejavu._index.exclusions import discard_if_outdated
from dejavu._index.remembered import excluded_sessions
from dejavu._sources.excluded import Exclusions, exclusions_of

_FOLDERS = """SELECT key, folder, repository FROM sessions JOIN folders USING (folder)
    UNION SELECT session, folder, repository FROM sayings JOIN folders USING (folder)"""
_ERRORS = "SELECT key, folder, command, description, steps FROM occurrences JOIN sessions ON key = session"
_WITH_FEEDBACK = """SELECT session FROM occurrences JOIN mistakes ON key = mistake
    WHERE confidence IS NOT NULL OR key IN (SELECT mistake FROM cited)
    UNION SELECT session FROM touched WHERE concept IN (SELECT topic FROM sessions WHERE feedback != 'none')"""


def is_due(env: Environment, connection: sqlite3.Connection) -> bool:
    exclusions = exclusions_of(env)
    return _recorded(connection) != _spelled(exclusions) or bool(exclusions and _kept_out_of_index(env, connection))


def apply_exclusions(env: Environment) -> None:
    """What can be learned again is deleted. The rest is set aside, and comes back with its project."""
    from dejavu._features.mentor.set_aside import bring_back, set_aside

    exclusions = exclusions_of(env)
    with WHOLE_GRAPH.write(env) as connection:
        is_new_list = _recorded(connection) != _spelled(exclusions)
        if is_new_list:
            bring_back(connection)
            connection.execute("UPDATE state SET exclusions = ?", (_spelled(exclusions),))
            connection.execute("UPDATE readings SET rules = 0")
        if exclusions is None:
            return
        due = _kept_out_of_index(env, connection)
        readings = dict(connection.execute("SELECT key, locator FROM readings"))
        affected = _read_again(env, {key: readings[key] for key in (readings if is_new_list else due)}, exclusions)
        if is_new_list:
            due |= {key for key, is_affected in affected.items() if is_affected}
            due |= _by_folder(connection, exclusions) | (_by_text(connection, exclusions) - affected.keys())
        if not due:
            return
        precious = (due - affected.keys()) | (due & {key for (key,) in connection.execute(_WITH_FEEDBACK)})
        _drop(connection, due - precious)
        if precious:
            set_aside(connection, precious)
    compact(env)


def _drop(connection: sqlite3.Connection, keys: set[str]) -> None:
    from dejavu._features.mentor.settle import settle

    drop_sessions(connection, keys)
    settle(connection)


def _recorded(connection: sqlite3.Connection) -> str:
    return str(connection.execute("SELECT exclusions FROM state").fetchone()[0])


def _spelled(exclusions: Exclusions | None) -> str:
    return json.dumps(exclusions.patterns) if exclusions else ""


def _kept_out_of_index(env: Environment, connection: sqlite3.Connection) -> set[str]:
    discard_if_outdated(env)
    locators = {storable(session.locator) for session in excluded_sessions(env.index_path)}
    return {key for key, locator in connection.execute("SELECT key, locator FROM readings") if locator in locators}


def _by_folder(connection: sqlite3.Connection, exclusions: Exclusions) -> set[str]:
    rows = connection.execute(_FOLDERS)
    return {key for key, *folders in rows if any(map(exclusions.cover_folder, filter(None, folders)))}


def _by_text(connection: sqlite3.Connection, exclusions: Exclusions) -> set[str]:
    """All that is left to judge by, once a transcript is gone."""
    from dejavu._sources.excluded_calls import Reach

    reach = Reach(exclusions, exclusions.home, keeps_shell=False)
    rows = connection.execute(_ERRORS)
    return {key for key, folder, *texts in rows if reach.is_excluded({"commands": texts}, folder)}


def _read_again(env: Environment, locators: dict[str, str], exclusions: Exclusions) -> dict[str, bool]:
    """For each session that can still be read, whether anything of it is excluded."""
    from dejavu._sessions.locate import locate_any

    work = []
    for key, locator in locators.items():
        try:
            session = locate_any(env, locator, use_index=False).session
        except DejavuError:
            continue
        session.store.exclusions = exclusions
        work.append((key, session))
    batches = in_batches(env, "Applying exclusions", _judge, work, lambda _: 1 << 20)
    return {key: is_affected for _, answers in batches for key, is_affected in answers.items()}


def _judge(work: list[tuple[str, Session]]) -> dict[str, bool]:
    from dejavu._sources.screen import is_affected

    answers = ((key, is_affected(session)) for key, session in work)
    return {key: answer for key, answer in answers if answer is not None}
