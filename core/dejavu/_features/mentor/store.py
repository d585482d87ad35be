"""The graph's tables. A recorded edge is a column of its node, so no edge can outlive either end."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.model import Json
from dejavu._base.text.digest import digest
from dejavu._base.text.matching import to_utf8
from dejavu._base.times import from_epoch_ms
from dejavu._base.userdata import UserData
from dejavu._facts import FACT_RULES
from dejavu._index.database import FORMAT_VERSION

#: When the facts or the readers find something else in the same session, the sessions that still exist are read again.
RULES = FACT_RULES * 1000 + FORMAT_VERSION

LEARNER = "Learner"
CONCEPT = "Concept"
SKILL = "Skill"
SESSION = "Session"
MISTAKE = "Mistake"

IN_PROGRESS = "in_progress"
MASTERED = "mastered"
DECAYING = "decaying"

# Where a Session comes from.
HISTORY = "history"
SUBAGENT = "subagent"
CHAT = "chat"
DEMO = "demo"

NAMELESS = "you"

_OF_CONCEPT = "TEXT NOT NULL REFERENCES concepts ON DELETE CASCADE"
_OF_SESSION = "TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE"
_OF_MISTAKE = "TEXT NOT NULL REFERENCES mistakes ON DELETE CASCADE"
_FORMAT_1 = (
    # `scrubs` tells a running `learn` that what it has read may be out of date.
    "CREATE TABLE state (scrubs INTEGER NOT NULL, learned TEXT NOT NULL)",
    "INSERT INTO state VALUES (0, '')",
    "CREATE TABLE learner (name TEXT PRIMARY KEY, current_focus TEXT NOT NULL, created TEXT NOT NULL)",
    """CREATE TABLE concepts (
        name TEXT PRIMARY KEY, category TEXT NOT NULL DEFAULT 'general', canonical INTEGER NOT NULL DEFAULT 1,
        deprecated INTEGER NOT NULL DEFAULT 0
    )""",
    # `earned` and `earned_confidence` are the history's share, and `faded` is what `forget` took.
    f"""CREATE TABLE skills (
        concept {_OF_CONCEPT} PRIMARY KEY, mastery_weight REAL NOT NULL DEFAULT 0.5,
        confidence REAL NOT NULL DEFAULT 0.5, status TEXT NOT NULL DEFAULT 'in_progress',
        last_practised TEXT NOT NULL DEFAULT '', earned REAL NOT NULL DEFAULT 0.5,
        earned_confidence REAL NOT NULL DEFAULT 0.5, faded REAL NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE sessions (
        key TEXT PRIMARY KEY, origin TEXT NOT NULL, summary TEXT NOT NULL, time TEXT NOT NULL,
        outcome TEXT NOT NULL DEFAULT 'mixed', feedback TEXT NOT NULL DEFAULT 'none', topic TEXT NOT NULL DEFAULT '',
        folder TEXT NOT NULL DEFAULT '', started TEXT NOT NULL DEFAULT ''
    )""",
    "CREATE INDEX sessions_by_folder ON sessions (folder, started)",
    f"""CREATE TABLE touched (
        session {_OF_SESSION}, concept {_OF_CONCEPT}, passed INTEGER NOT NULL DEFAULT 0, time TEXT NOT NULL DEFAULT '',
        PRIMARY KEY (session, concept)
    )""",
    f"CREATE TABLE passes (session {_OF_SESSION} PRIMARY KEY, checks TEXT NOT NULL)",
    f"""CREATE TABLE mistakes (
        key TEXT PRIMARY KEY, concept {_OF_CONCEPT}, signature TEXT NOT NULL, description TEXT NOT NULL DEFAULT '',
        failure_class TEXT NOT NULL DEFAULT '', resolved INTEGER NOT NULL DEFAULT 0, confidence REAL,
        first_session TEXT NOT NULL DEFAULT '', times INTEGER NOT NULL DEFAULT 1, last_seen TEXT NOT NULL DEFAULT ''
    )""",
    "CREATE INDEX mistakes_by_concept ON mistakes (concept, resolved)",
    # `signatures` and `steps` hold one a line. `passed_later` is the session in which the check did, if not this one.
    f"""CREATE TABLE occurrences (
        session {_OF_SESSION}, mistake {_OF_MISTAKE}, time TEXT NOT NULL, description TEXT NOT NULL,
        failure_class TEXT NOT NULL, original TEXT NOT NULL, signatures TEXT NOT NULL DEFAULT '',
        command TEXT NOT NULL DEFAULT '', "check" TEXT NOT NULL DEFAULT '', position INTEGER NOT NULL DEFAULT 0,
        call_id TEXT NOT NULL DEFAULT '', event INTEGER NOT NULL DEFAULT -1, steps TEXT, passed_later TEXT
    )""",
    "CREATE INDEX occurrences_by_session ON occurrences (session)",
    "CREATE INDEX occurrences_by_mistake ON occurrences (mistake)",
    f"CREATE TABLE cited (session {_OF_SESSION}, mistake {_OF_MISTAKE}, PRIMARY KEY (mistake, session))",
    # `serial` only rises, so that a live view knows which links are new.
    f"""CREATE TABLE family (
        serial INTEGER PRIMARY KEY AUTOINCREMENT, source {_OF_MISTAKE}, target {_OF_MISTAKE}, UNIQUE (source, target)
    )""",
    "CREATE INDEX family_by_target ON family (target)",
    f"CREATE TABLE related (source {_OF_CONCEPT}, target {_OF_CONCEPT}, PRIMARY KEY (source, target))",
    f"CREATE TABLE insights (concept {_OF_CONCEPT}, failure_class TEXT NOT NULL, PRIMARY KEY (concept, failure_class))",
    "CREATE TABLE forgotten (concept TEXT PRIMARY KEY, time TEXT NOT NULL)",
    # Which version of each session was read, and by which version of the rules. An outdated copy's key is its
    # locator, and `store` is empty for one that only the index can lead to.
    """CREATE TABLE readings (
        key TEXT PRIMARY KEY, source TEXT NOT NULL, store TEXT NOT NULL, locator TEXT NOT NULL, stamp INTEGER NOT NULL,
        rules INTEGER NOT NULL
    )""",
)
_FORMAT_2 = (
    # The fix of another error with the same cause, for one that has none of its own.
    "ALTER TABLE occurrences ADD COLUMN shared_steps TEXT",
    "CREATE INDEX mistakes_by_signature ON mistakes (signature)",
    # `repository` is empty while it is unknown.
    "CREATE TABLE folders (folder TEXT PRIMARY KEY, repository TEXT NOT NULL)",
    f"INSERT INTO folders SELECT DISTINCT folder, '' FROM sessions WHERE origin IN ('{HISTORY}', '{SUBAGENT}')",
    # What the user said about how to work. Its session need not be a node, since it may have run no command.
    """CREATE TABLE sayings (
        session TEXT NOT NULL, folder TEXT NOT NULL, time TEXT NOT NULL, text TEXT NOT NULL, firmness INTEGER NOT NULL,
        lead TEXT NOT NULL, trail TEXT NOT NULL, original TEXT NOT NULL, position INTEGER NOT NULL,
        event INTEGER NOT NULL, theme INTEGER NOT NULL
    )""",
    "CREATE INDEX sayings_by_session ON sayings (session)",
    "CREATE INDEX sayings_by_folder ON sayings (folder)",
)
_FORMAT_3 = (
    # The excluded projects that the graph is free of, and the rows that wait for one of them to come back.
    "ALTER TABLE state ADD COLUMN exclusions TEXT NOT NULL DEFAULT ''",
    "CREATE TABLE set_aside (name TEXT NOT NULL, fields TEXT NOT NULL)",
)
#: As it is stored, whatever is excluded now.
WHOLE_GRAPH = UserData("mentor.sqlite", b"DJVG", (_FORMAT_1, _FORMAT_2, _FORMAT_3))


def node_id(kind: str, identity: str) -> str:
    """Equal for equal identities, in every release."""
    return f"{kind.lower()}-{digest(kind, identity)}"


def rows(connection: sqlite3.Connection, query: str, *parameters: object) -> list[Json]:
    cursor = connection.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def first_row(connection: sqlite3.Connection, query: str, *parameters: object) -> Json | None:
    return next(iter(rows(connection, query + " LIMIT 1", *parameters)), None)


def storable(text: str) -> str:
    """SQLite refuses lone surrogates, which is how Python holds the bad bytes of a file name or an argument."""
    return text if text.isascii() else to_utf8(text).decode()


def now(env: Environment, days_ago: float = 0) -> str:
    return from_epoch_ms((env.clock() - days_ago * 86_400) * 1000)


def add_learner(env: Environment, connection: sqlite3.Connection, focus: str = "", days_ago: float = 0) -> None:
    name = storable(env.get("USER") or env.get("USERNAME") or env.get("LOGNAME") or NAMELESS)
    insert = "INSERT INTO learner SELECT ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM learner)"
    connection.execute(insert, (name, focus, now(env, days_ago)))


def wipe(connection: sqlite3.Connection) -> None:
    for table in ("sessions", "concepts", "learner", "readings", "forgotten", "sayings", "folders"):
        connection.execute(f"DELETE FROM {table}")
    connection.execute("UPDATE state SET learned = ''")


def drop_sessions(connection: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Forget that they were read, too. `settle` must follow."""
    values = [(key,) for key in keys]
    for table, column in (("sessions", "key"), ("readings", "key"), ("sayings", "session")):
        connection.executemany(f"DELETE FROM {table} WHERE {column} = ?", values)


def compact(env: Environment) -> None:
    """A page that was split earlier can keep a stale copy of a deleted row in its unused middle."""
    with WHOLE_GRAPH.read(env) as connection:
        connection.commit()
        connection.execute("VACUUM")


def last_learned(connection: sqlite3.Connection) -> str | None:
    return connection.execute("SELECT learned FROM state").fetchone()[0] or None


def is_demo(connection: sqlite3.Connection) -> bool:
    return has_session_from(connection, DEMO)


def has_session_from(connection: sqlite3.Connection, *origins: str) -> bool:
    query = f"SELECT 1 FROM sessions WHERE origin IN ({', '.join('?' * len(origins))})"
    return first_row(connection, query, *origins) is not None
