"""Working out Mistakes, outcomes, Skills and the focus from what the sessions taught.

All of it is a function of the evidence, so the order of learning does not matter and a second run changes nothing.
"""

from __future__ import annotations

import sqlite3
from bisect import bisect

from dejavu._facts.failures.classes import RUNTIME_VERSION
from dejavu._facts.fixes.cures import common_fix, is_repeatable, usable_steps
from dejavu._features.mentor.skills import earned, move_skill
from dejavu._features.mentor.store import HISTORY, SUBAGENT, last_learned, rows
from dejavu._features.mentor.themes import settle_themes

#: A Concept that the history has not touched for this long, while it touched others, is deprecated.
DEPRECATED_AFTER_DAYS = 365
_RUN_ON_NODE = ("npm", "javascript", "typescript")
_LEARNED = f"origin IN ('{HISTORY}', '{SUBAGENT}')"
#: Each time that an error occurred, once however many forks copied it.
_ORIGINALS = """SELECT mistake, min(time) AS time, session, description, failure_class,
    total(steps IS NOT NULL OR passed_later IS NOT NULL) > 0 AS resolved, "check" != '' AS weighs
    FROM occurrences GROUP BY mistake, original ORDER BY 2, original"""


def settle(connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM mistakes WHERE key NOT IN (SELECT mistake FROM occurrences)")
    connection.execute(
        f"""DELETE FROM folders WHERE folder NOT IN (
            SELECT folder FROM sessions WHERE {_LEARNED} UNION SELECT folder FROM sayings
        )"""
    )
    _find_later_passes(connection)
    _share_fixes(connection)
    settle_themes(connection)
    errors = _settle_mistakes(connection)
    connection.execute(
        f"""UPDATE sessions SET outcome = (
            SELECT CASE count(steps) WHEN count(*) THEN 'solved' WHEN 0 THEN 'struggled' ELSE 'mixed' END
            FROM occurrences WHERE session = key
        ) WHERE {_LEARNED}"""
    )
    if last_learned(connection):
        _settle_skills(connection, errors)
        _settle_focus(connection)


def _find_later_passes(connection: sqlite3.Connection) -> None:
    """What was done between two sessions is not recorded, so such a pass resolves an error but gives no steps."""
    passes: dict[tuple[str, str], list[tuple[str, str]]] = {}
    query = "SELECT folder, started, key, checks FROM passes JOIN sessions ON key = session ORDER BY started, key"
    for folder, started, key, checks in connection.execute(query):
        for check in checks.split():
            passes.setdefault((folder, check), []).append((started, key))
    query = """SELECT o.rowid, folder, o.time, "check", passed_later FROM occurrences o JOIN sessions ON key = session
        WHERE steps IS NULL AND folder != '' AND "check" != ''"""
    for row, folder, time, check, known in connection.execute(query).fetchall():
        passed = passes.get((folder, check), [])
        at = bisect(passed, time, key=lambda session: session[0])
        found = passed[at][1] if at < len(passed) else None
        if found != known:
            connection.execute("UPDATE occurrences SET passed_later = ? WHERE rowid = ?", (found, row))


def _share_fixes(connection: sqlite3.Connection) -> None:
    """The wrong version of a runtime shows as many errors, and within a project whatever cured one cures them all."""
    query = """SELECT o.rowid, coalesce(nullif(repository, ''), folder), concept, steps, shared_steps
        FROM occurrences o JOIN mistakes m ON m.key = mistake JOIN sessions s ON s.key = session
        JOIN folders USING (folder) WHERE o.failure_class = ? ORDER BY o.time DESC, original"""
    causes: dict[tuple[str, str], list[tuple[int, list[str], str | None]]] = {}
    for row, project, concept, steps, shared in connection.execute(query, (RUNTIME_VERSION,)).fetchall():
        runtime = "node" if concept in _RUN_ON_NODE else concept
        causes.setdefault((project, runtime), []).append((row, usable_steps(steps), shared))
    for found in causes.values():
        fixes = [own for _, steps, _ in found if (own := list(filter(is_repeatable, steps)))]
        fix = "\n".join(common_fix(fixes)[1]) if fixes else None
        changed = [(fix, row) for row, _, shared in found if shared != fix]
        connection.executemany("UPDATE occurrences SET shared_steps = ? WHERE rowid = ?", changed)


def _settle_mistakes(connection: sqlite3.Connection) -> dict[str, list[int]]:
    """A Mistake is resolved if its latest occurrence is. Returns each Concept's errors, and how many were fixed."""
    query = "SELECT key, concept, first_session, description, failure_class, resolved, times, last_seen FROM mistakes"
    known = {key: (concept, fields) for key, concept, *fields in connection.execute(query)}
    errors: dict[str, list[int]] = {}
    facts: dict[str, list[object]] = {}
    times: dict[str, int] = {}
    for mistake, time, session, description, failure_class, resolved, weighs in connection.execute(_ORIGINALS):
        times[mistake] = times.get(mistake, 0) + 1
        first = facts.get(mistake, [session])[0]
        facts[mistake] = [first, description, failure_class, resolved, times[mistake], time]
        counts = errors.setdefault(known[mistake][0], [0, 0])
        counts[0] += weighs
        counts[1] += weighs * resolved
    connection.executemany(
        """UPDATE mistakes SET first_session = ?, description = ?, failure_class = ?, resolved = ?, times = ?,
        last_seen = ? WHERE key = ?""",
        [(*fields, key) for key, fields in facts.items() if fields != known[key][1]],
    )
    return errors


def _settle_skills(connection: sqlite3.Connection, errors: dict[str, list[int]]) -> None:
    """A Skill moves by as much as its evidence has, so that what feedback and memify added stays."""
    connection.execute("DELETE FROM concepts WHERE name NOT IN (SELECT concept FROM touched WHERE time != '')")
    connection.execute("INSERT OR IGNORE INTO skills (concept) SELECT name FROM concepts")
    query = """SELECT concept, earned, earned_confidence, last_practised, max(time) AS time,
        count(DISTINCT CASE WHEN passed THEN time END) AS passing FROM skills JOIN touched USING (concept)
        GROUP BY concept"""
    for skill in rows(connection, query):
        concept = skill["concept"]
        weight, confidence = (round(value, 4) for value in earned(skill["passing"], *errors.get(concept, (0, 0))))
        gains = weight - skill["earned"], confidence - skill["earned_confidence"]
        if any(gains) or skill["time"] > skill["last_practised"]:
            move_skill(connection, concept, *gains, skill["time"])
            update = "UPDATE skills SET earned = ?, earned_confidence = ? WHERE concept = ?"
            connection.execute(update, (weight, confidence, concept))
    connection.execute(
        """UPDATE concepts SET deprecated = coalesce((
            SELECT julianday((SELECT max(last_practised) FROM skills)) - julianday(last_practised) > ?
            FROM skills WHERE concept = name
        ), 0)""",
        (DEPRECATED_AFTER_DAYS,),
    )


def _settle_focus(connection: sqlite3.Connection) -> None:
    connection.execute(
        f"""UPDATE learner SET current_focus = coalesce((
            SELECT topic FROM sessions JOIN concepts ON name = topic WHERE origin = '{HISTORY}'
            ORDER BY time DESC, key LIMIT 1
        ), '')"""
    )
