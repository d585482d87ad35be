"""The graph's part in a scrub. A scrubbed session is dropped whole, and the next `learn` reads what is left of it."""

from __future__ import annotations

import os
import sqlite3

from dejavu._base.environment import Environment
from dejavu._facts.failures.programs import CATEGORIES
from dejavu._features.mentor.references import key_of
from dejavu._features.mentor.set_aside import bring_back
from dejavu._features.mentor.settle import settle
from dejavu._features.mentor.store import WHOLE_GRAPH, compact, drop_sessions
from dejavu._sessions.removal import Removal

#: Each gives a session's key and the texts that we hold of it.
_TEXTS = (
    "SELECT key, key, summary, folder FROM sessions",
    "SELECT key, key, locator FROM readings",
    "SELECT session, description, signatures, command, steps, call_id FROM occurrences",
    "SELECT session, session, folder, text FROM sayings",
    "SELECT key, repository FROM sessions JOIN folders USING (folder)",
    "SELECT session, repository FROM sayings JOIN folders USING (folder)",
)


def files(env: Environment) -> list[str]:
    return [WHOLE_GRAPH.path(env)]


def purge(env: Environment, removal: Removal) -> bool:
    if not WHOLE_GRAPH.exists(env):
        return False
    with WHOLE_GRAPH.write(env) as connection:
        connection.execute("UPDATE state SET scrubs = scrubs + 1")
        bring_back(connection)  # The next to open the graph sets aside what is left.
        connection.execute("UPDATE state SET exclusions = '?' WHERE exclusions != ''")
        before = connection.total_changes
        drop_sessions(connection, set(map(key_of, removal.sessions)) | _holding(connection, removal))
        for table, column in (("concepts", "name"), ("forgotten", "concept")) if removal.everywhere else ():
            names = [row for row in connection.execute(f"SELECT {column} FROM {table}") if _names(removal, row[0])]
            connection.executemany(f"DELETE FROM {table} WHERE {column} = ?", names)
        if connection.total_changes == before:
            return False
        settle(connection)
    compact(env)
    return True


def _holding(connection: sqlite3.Connection, removal: Removal) -> set[str]:
    """The sessions whose text is due. A scrub of one session spares those that could not be learned again."""
    keys = {key for key, name in connection.execute("SELECT session, concept FROM touched") if _names(removal, name)}
    for query in _TEXTS:
        keys |= {key for key, *texts in connection.execute(query) if removal.is_in("\n".join(filter(None, texts)))}
    if removal.everywhere:
        return keys
    readings = connection.execute("SELECT key, locator FROM readings")
    return keys - {key for key, locator in readings if key in keys and not os.path.isfile(locator)}


def _names(removal: Removal, concept: str) -> bool:
    """A Concept from our own table, such as `python`, is no text of the user's."""
    return concept not in CATEGORIES and removal.is_in(concept)
