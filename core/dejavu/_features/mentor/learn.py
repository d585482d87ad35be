"""Learning from the sessions that are new or have changed."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.environment import Environment
from dejavu._base.model import Json, Session, Store
from dejavu._base.results import SkippedStore
from dejavu._features.mentor import store
from dejavu._features.mentor.backlog import list_sessions
from dejavu._features.mentor.lessons import Lesson, lessons_of
from dejavu._features.mentor.references import key_of
from dejavu._features.mentor.settle import settle
from dejavu._features.mentor.store import GRAPH, first_row, storable
from dejavu._index.excluded import Exclusions, patterns_in
from dejavu._search.filters import Filters
from dejavu._sessions.bulk import in_batches
from dejavu._sessions.failures import programs

#: Raise it when the rules find something else in the same session. Those that still exist are then read again.
RULES = 1
#: What was learned is committed this often, so that an interruption costs little.
_COMMIT_SECONDS = 10
_COUNTS = """SELECT (SELECT count(*) FROM sessions WHERE origin != 'chat') AS sessions,
    (SELECT count(*) FROM concepts) AS concepts, count(*) AS mistakes, count(CASE WHEN resolved THEN 1 END) AS resolved,
    count(CASE WHEN times > 1 THEN 1 END) AS recurring FROM mistakes"""


class _ScrubbedError(Exception):
    """A scrub ran meanwhile, so what was read may hold text that is gone from the history."""


def learn(env: Environment, filters: Filters, force: bool = False) -> Json:
    """`force` reads every session again, and takes back the Concepts that were forgotten."""
    started = time.monotonic()
    while True:
        try:
            return {**_learn(env, filters, force), "elapsedMs": round((time.monotonic() - started) * 1000)}
        except _ScrubbedError:
            continue


def _learn(env: Environment, filters: Filters, force: bool) -> Json:
    sessions, skipped = list_sessions(env, filters)
    with GRAPH.write(env) as connection:
        scrubs = connection.execute("SELECT scrubs FROM state").fetchone()[0]
        known = set(connection.execute("SELECT locator, stamp FROM readings WHERE rules = ?", (RULES,)))
        before = {key for (key,) in connection.execute("SELECT key FROM mistakes")}
        _drop_excluded(env, connection)
        if force:
            connection.execute("DELETE FROM forgotten")
    changed = [session for session in sessions if force or (storable(session.locator), session.stamp) not in known]

    waiting, read, committed = list[Lesson](), 0, time.monotonic()
    for lessons, problems in _study(env, changed):
        skipped += problems
        waiting += lessons
        read += len(lessons)
        env.report("Learning", read, len(changed))
        if time.monotonic() - committed > _COMMIT_SECONDS:
            _remember(env, waiting, scrubs)
            waiting, committed = [], time.monotonic()
    _remember(env, waiting, scrubs)
    with GRAPH.read(env) as connection:
        new = sum(key not in before for (key,) in connection.execute("SELECT key FROM mistakes"))
        return {"read": read, "new": new, **(first_row(connection, _COUNTS) or {}), "skippedStores": skipped}


def _drop_excluded(env: Environment, connection: sqlite3.Connection) -> None:
    """What was learned from a project before the user excluded it."""
    if not (setting := env.setting("excludedProjects", vital=True)):
        return
    exclusions, dropped = Exclusions(patterns_in(env, setting)), []
    query = "SELECT key, source, folder FROM sessions JOIN readings USING (key) WHERE folder != ''"
    for key, source, folder in connection.execute(query):
        session = Session(Store(source, ""), key)
        session.cwd = folder
        dropped += [key] * exclusions.cover(session)
    if store.drop_sessions(connection, dropped):
        settle(connection)


def _study(env: Environment, sessions: list[Session]) -> Iterator[tuple[list[Lesson], list[SkippedStore]]]:
    return (result for _, result in in_batches(env, lessons_of, sessions))


def _remember(env: Environment, lessons: list[Lesson], scrubs: int) -> None:
    with GRAPH.write(env) as connection:
        if connection.execute("SELECT scrubs FROM state").fetchone()[0] != scrubs:
            raise _ScrubbedError
        if store.has_session_from(connection, store.DEMO):
            if not any(lesson.practice for lesson in lessons):
                return
            store.wipe(connection)
            env.warn("the demo graph has given way to your own history; `dejavu mentor seed --force` brings it back")
        connection.execute("UPDATE state SET learned = ?", (store.now(env),))
        if lessons:
            forgotten = dict(connection.execute("SELECT concept, time FROM forgotten"))
            for lesson in lessons:
                _write(connection, lesson, forgotten)
            if any(lesson.practice for lesson in lessons):
                store.add_learner(env, connection)
            settle(connection)


def _note_reading(connection: sqlite3.Connection, key: str, session: Session) -> bool:
    """False for a copy that is older than what its address has taught. Each copy is noted, so it is read only once."""
    locator = storable(session.locator)
    newer = "SELECT 1 FROM sessions JOIN readings USING (key) WHERE key = ? AND locator != ? AND time > ?"
    is_latest = not first_row(connection, newer, key, locator, storable(session.last_active))
    if is_latest:
        connection.execute("DELETE FROM readings WHERE key = ?", (locator,))
        connection.execute(
            "UPDATE OR REPLACE readings SET key = locator WHERE key = ? AND locator != ?", (key, locator)
        )
    folder = "" if session.store.status else storable(session.store.path)
    values = (key if is_latest else locator, session.source, folder, locator, session.stamp, RULES)
    connection.execute("REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?)", values)
    return is_latest


def _write(connection: sqlite3.Connection, lesson: Lesson, forgotten: dict[str, str]) -> None:
    session, key = lesson.session, key_of(lesson.session)
    if not _note_reading(connection, key, session):
        return
    connection.execute("DELETE FROM sessions WHERE key = ?", (key,))

    def is_kept(concept: str, time: str) -> bool:
        return concept not in forgotten or time > forgotten[concept]

    practice = {concept: facts for concept, facts in lesson.practice.items() if is_kept(concept, facts[2])}
    if not practice:
        return
    occurrences = [it for it in lesson.occurrences if it.concept in practice and is_kept(it.concept, it.time)]
    categories = {**{it.concept: it.category for it in occurrences}, **programs.CATEGORIES}
    topic = max(practice, key=lambda concept: (categories.get(concept) != "tool", practice[concept][0]))
    connection.execute(
        "INSERT INTO sessions (key, origin, summary, time, topic, folder, started) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            key, store.SUBAGENT if session.subagent else store.HISTORY, lesson.summary, storable(session.last_active),
            topic, mask_secrets(storable(session.cwd)), storable(session.started),
        ),
    )  # fmt: skip
    for concept, (_, passed, last_time) in practice.items():
        values = (concept, categories.get(concept, "tool"))
        connection.execute("INSERT OR IGNORE INTO concepts (name, category) VALUES (?, ?)", values)
        connection.execute(
            "INSERT INTO touched VALUES (?, ?, ?, ?)", (key, concept, passed, storable(last_time) or "0")
        )
    if lesson.passed:
        connection.execute("INSERT INTO passes VALUES (?, ?)", (key, " ".join(sorted(lesson.passed))))
    for it in occurrences:
        mistake = store.digest(it.concept, it.signatures[0])
        insert = "INSERT OR IGNORE INTO mistakes (key, concept, signature) VALUES (?, ?, ?)"
        connection.execute(insert, (mistake, it.concept, it.signatures[0]))
        connection.execute(
            "INSERT INTO occurrences VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (
                key, mistake, storable(it.time), it.description, it.failure_class, it.original,
                "\n".join(it.signatures), it.command, it.check, it.position, storable(it.call_id), it.event,
                None if it.steps is None else "\n".join(it.steps),
            ),
        )  # fmt: skip
