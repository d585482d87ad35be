"""Writing what a session taught into the graph, in place of what it taught before."""

from __future__ import annotations

import sqlite3

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.credentials.masker import masked
from dejavu._base.model import Session, is_random_id
from dejavu._base.projects import repository_for
from dejavu._base.text.digest import digest
from dejavu._facts.failures import programs
from dejavu._facts.prose import short_line
from dejavu._facts.queries import SessionFacts
from dejavu._facts.rows import ErrorRow, PracticeRow
from dejavu._features.mentor import store
from dejavu._features.mentor.references import key_of
from dejavu._features.mentor.store import RULES, storable

_UNTITLED = "untitled session"
_INSERT_SESSION = """INSERT INTO sessions (key, origin, summary, time, topic, folder, started)
    VALUES (?, ?, ?, ?, ?, ?, ?)"""
# A worktree that has been removed no longer tells which repository it belonged to.
_NOTE_FOLDER = """INSERT INTO folders VALUES (?1, ?2)
    ON CONFLICT (folder) DO UPDATE SET repository = ?2 WHERE ?2 != ''"""
_RATED_MISTAKES = """SELECT position, call_id, mistake FROM occurrences JOIN mistakes ON key = mistake
    WHERE session = ? AND (confidence IS NOT NULL OR key IN (SELECT mistake FROM cited))"""


def write_facts(connection: sqlite3.Connection, facts: SessionFacts, forgotten: dict[str, str], home: str) -> None:
    """`forgotten` says when each Concept was removed. `settle` must follow."""
    session = facts.session
    key = key_of(session)
    if not _note_reading(connection, key, session):
        return
    rated = {(position, call_id): mistake for position, call_id, mistake in connection.execute(_RATED_MISTAKES, (key,))}
    connection.execute("DELETE FROM sessions WHERE key = ?", (key,))
    connection.execute("DELETE FROM sayings WHERE session = ?", (key,))
    folder = mask_secrets(storable(session.cwd))
    connection.execute(_NOTE_FOLDER, (folder, stored_repository(session, home)))
    if not (session.subagent or session.automated):  # The index may know that from outside the transcript.
        _write_sayings(connection, key, folder, facts)

    def is_kept(row: PracticeRow | ErrorRow) -> bool:
        return row["concept"] not in forgotten or row["time"] > forgotten[row["concept"]]

    practice = {row["concept"]: row for row in facts.rows["practice"] if is_kept(row)}
    if not practice:
        return
    errors = list(filter(is_kept, facts.rows["errors"]))
    categories = {**{error["concept"]: error["category"] for error in errors}, **programs.CATEGORIES}
    topic = max(practice, key=lambda concept: (categories.get(concept) != "tool", practice[concept]["runs"], concept))
    origin = store.SUBAGENT if session.subagent else store.HISTORY
    summary = short_line(masked(facts.masker.cut_text(session.title))) or facts.summary["first_prompt"] or _UNTITLED
    time = storable(session.last_active)
    connection.execute(_INSERT_SESSION, (key, origin, summary, time, topic, folder, storable(session.started)))
    for concept, row in practice.items():
        category = categories.get(concept, "tool")
        connection.execute("INSERT OR IGNORE INTO concepts (name, category) VALUES (?, ?)", (concept, category))
        values = (key, concept, row["has_passed"], row["time"] or "0")
        connection.execute("INSERT INTO touched VALUES (?, ?, ?, ?)", values)
    if passed := " ".join(row["identity"] for row in facts.rows["passes"]):
        connection.execute("INSERT INTO passes VALUES (?, ?)", (key, passed))
    for error in errors:
        mistake = _write_occurrence(connection, key, error)
        earlier = rated.get((error["position"], error["call_id"]), mistake)
        if earlier != mistake:
            _carry_feedback(connection, earlier, mistake)


def stored_repository(session: Session, home: str) -> str:
    return mask_secrets(storable(repository_for(session.cwd, session.repository, home)))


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


def _write_sayings(connection: sqlite3.Connection, key: str, folder: str, facts: SessionFacts) -> None:
    for saying in facts.rows["sayings"]:
        time = saying["time"] or storable(facts.session.last_active)
        # A fork copies a prompt with its time.
        original = digest(time, saying["prompt"]) if saying["time"] else digest(key, str(saying["position"]))
        connection.execute(
            """INSERT INTO sayings VALUES
            (:key, :folder, :time, :text, :firmness, :lead, :trail, :original, :position, :event, 0)""",
            {**saying, "key": key, "folder": folder, "time": time, "original": original},
        )


def _write_occurrence(connection: sqlite3.Connection, key: str, error: ErrorRow) -> str:
    """Returns its Mistake's key."""
    signature = error["signatures"].partition("\n")[0]
    mistake = digest(error["concept"], signature)
    # Equal in a fork. It must also stay equal to that of a session since deleted, so it is no key of the facts.
    original = digest(error["call_id"], signature, "" if is_random_id(error["call_id"]) else error["time"])
    insert = "INSERT OR IGNORE INTO mistakes (key, concept, signature) VALUES (?, ?, ?)"
    connection.execute(insert, (mistake, error["concept"], signature))
    connection.execute(
        """INSERT INTO occurrences VALUES (:key, :mistake, :time, :description, :failure_class, :original, :signatures,
        :command, :identity, :position, :call_id, :event, :steps, NULL, NULL)""",
        {**error, "key": key, "mistake": mistake, "original": original},
    )
    return mistake


def _carry_feedback(connection: sqlite3.Connection, earlier: str, mistake: str) -> None:
    """Newer rules can name the same failure by another of its lines."""
    connection.execute(
        "UPDATE mistakes SET confidence = (SELECT max(confidence) FROM mistakes WHERE key IN (?1, ?2)) WHERE key = ?2",
        (earlier, mistake),
    )
    connection.execute("INSERT OR IGNORE INTO cited SELECT session, ? FROM cited WHERE mistake = ?", (mistake, earlier))
