"""Writing what a session taught into the graph, in place of what it taught before."""

from __future__ import annotations

import sqlite3

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.model import Session
from dejavu._base.projects import repository_for
from dejavu._features.mentor import store
from dejavu._features.mentor.references import key_of
from dejavu._features.mentor.store import RULES, storable
from dejavu._features.mentor.study import Findings, Occurrence
from dejavu._sessions.failures import programs

_INSERT_SESSION = """INSERT INTO sessions (key, origin, summary, time, topic, folder, started)
    VALUES (?, ?, ?, ?, ?, ?, ?)"""
# A worktree that has been removed no longer tells which repository it belonged to.
_NOTE_FOLDER = """INSERT INTO folders VALUES (?1, ?2)
    ON CONFLICT (folder) DO UPDATE SET repository = ?2 WHERE ?2 != ''"""
_RATED_MISTAKES = """SELECT position, call_id, mistake FROM occurrences JOIN mistakes ON key = mistake
    WHERE session = ? AND (confidence IS NOT NULL OR key IN (SELECT mistake FROM cited))"""


def write_findings(connection: sqlite3.Connection, findings: Findings, forgotten: dict[str, str]) -> None:
    """`forgotten` says when each Concept was removed. `settle` must follow."""
    session = findings.session
    key = key_of(session)
    if not _note_reading(connection, key, session):
        return
    rated = {(position, call_id): mistake for position, call_id, mistake in connection.execute(_RATED_MISTAKES, (key,))}
    connection.execute("DELETE FROM sessions WHERE key = ?", (key,))
    connection.execute("DELETE FROM sayings WHERE session = ?", (key,))
    folder = mask_secrets(storable(session.cwd))
    connection.execute(_NOTE_FOLDER, (folder, mask_secrets(storable(repository_for(session)))))
    _write_sayings(connection, key, folder, findings)

    def is_kept(concept: str, time: str) -> bool:
        return concept not in forgotten or time > forgotten[concept]

    practice = {concept: facts for concept, facts in findings.practice.items() if is_kept(concept, facts.last_time)}
    if not practice:
        return
    occurrences = [found for found in findings.occurrences if is_kept(found.concept, found.time)]
    categories = {**{found.concept: found.category for found in occurrences}, **programs.CATEGORIES}
    topic = max(practice, key=lambda concept: (categories.get(concept) != "tool", practice[concept].runs, concept))
    origin = store.SUBAGENT if session.subagent else store.HISTORY
    time = storable(session.last_active)
    connection.execute(_INSERT_SESSION, (key, origin, findings.summary, time, topic, folder, storable(session.started)))
    for concept, facts in practice.items():
        category = categories.get(concept, "tool")
        connection.execute("INSERT OR IGNORE INTO concepts (name, category) VALUES (?, ?)", (concept, category))
        values = (key, concept, facts.has_passed, storable(facts.last_time) or "0")
        connection.execute("INSERT INTO touched VALUES (?, ?, ?, ?)", values)
    if findings.passed:
        connection.execute("INSERT INTO passes VALUES (?, ?)", (key, " ".join(sorted(findings.passed))))
    for occurrence in occurrences:
        mistake = _write_occurrence(connection, key, occurrence)
        earlier = rated.get((occurrence.position, occurrence.call_id), mistake)
        if earlier != mistake:
            _carry_feedback(connection, earlier, mistake)


def _note_reading(connection: sqlite3.Connection, key: str, session: Session) -> bool:
    """False for a copy that is older than what its address has taught. Each copy is noted, so it is read only once."""
    locator = storable(session.locator)
    newer = """SELECT 1 FROM readings WHERE key = ?1 AND locator != ?2 AND (
        EXISTS (SELECT 1 FROM sessions WHERE key = ?1 AND time > ?3)
        OR EXISTS (SELECT 1 FROM sayings WHERE session = ?1 AND time > ?3))"""
    is_latest = not connection.execute(newer, (key, locator, storable(session.last_active))).fetchone()
    if is_latest:
        connection.execute("DELETE FROM readings WHERE key = ?", (locator,))
        connection.execute(
            "UPDATE OR REPLACE readings SET key = locator WHERE key = ? AND locator != ?", (key, locator)
        )
    folder = "" if session.store.status else storable(session.store.path)
    values = (key if is_latest else locator, session.source, folder, locator, session.stamp, RULES)
    connection.execute("REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?)", values)
    return is_latest


def _write_sayings(connection: sqlite3.Connection, key: str, folder: str, findings: Findings) -> None:
    for saying in findings.sayings:
        time = storable(saying.time or findings.session.last_active)
        # A fork copies a prompt with its time.
        original = store.digest(time, saying.prompt) if saying.time else store.digest(key, str(saying.position))
        connection.execute(
            "INSERT INTO sayings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (
                key, folder, time, saying.text, saying.firmness, saying.lead, saying.trail, original, saying.position,
                saying.event,
            ),
        )  # fmt: skip


def _write_occurrence(connection: sqlite3.Connection, key: str, found: Occurrence) -> str:
    """Returns its Mistake's key."""
    mistake = store.digest(found.concept, found.signatures[0])
    insert = "INSERT OR IGNORE INTO mistakes (key, concept, signature) VALUES (?, ?, ?)"
    connection.execute(insert, (mistake, found.concept, found.signatures[0]))
    connection.execute(
        "INSERT INTO occurrences VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
        (
            key, mistake, storable(found.time), found.description, found.failure_class, found.original,
            "\n".join(found.signatures), found.command, found.check, found.position, storable(found.call_id),
            found.event, None if found.steps is None else "\n".join(found.steps),
        ),
    )  # fmt: skip
    return mistake


def _carry_feedback(connection: sqlite3.Connection, earlier: str, mistake: str) -> None:
    """Newer rules can name the same failure by another of its lines."""
    connection.execute(
        "UPDATE mistakes SET confidence = (SELECT max(confidence) FROM mistakes WHERE key IN (?1, ?2)) WHERE key = ?2",
        (earlier, mistake),
    )
    connection.execute("INSERT OR IGNORE INTO cited SELECT session, ? FROM cited WHERE mistake = ?", (mistake, earlier))
