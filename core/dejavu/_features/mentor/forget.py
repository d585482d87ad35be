"""Letting unpractised Skills decay, and removing deprecated Concepts."""

from __future__ import annotations

from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._features.mentor import store
from dejavu._features.mentor.access import amend
from dejavu._features.mentor.results import Forgotten, RemovedConcept, SkillChange
from dejavu._features.mentor.settle import settle
from dejavu._features.mentor.store import DECAYING, MASTERED
from dejavu._features.mentor.topics import exact_topic

STALE_DAYS = 6
DECAY = 0.6
_DEPRECATED = """SELECT name AS concept, (SELECT count(*) FROM mistakes WHERE concept = name) AS mistakes
    FROM concepts WHERE deprecated ORDER BY name"""
_STALE = f"""SELECT concept, mastery_weight AS old FROM skills WHERE status != '{DECAYING}' AND mastery_weight > 0
    AND (concept = ? OR (status = '{MASTERED}' AND last_practised <= ?)) ORDER BY concept"""


def forget(
    env: Environment, topic: str | None = None, deprecate: Iterable[str] = (), dry_run: bool = False
) -> Forgotten:
    """`topic` decays whatever its age and status. The Concepts of `deprecate` are removed with the deprecated ones."""
    with amend(env) as connection:
        forced = None if topic is None else exact_topic(connection, topic)
        for name in deprecate:
            connection.execute("UPDATE concepts SET deprecated = 1 WHERE name = ?", (exact_topic(connection, name),))
        removed = [RemovedConcept(concept=name, mistakes=count) for name, count in connection.execute(_DEPRECATED)]
        if removed:
            # Or the next `learn` of a session that has grown would bring them back.
            connection.execute(
                "REPLACE INTO forgotten SELECT name, ? FROM concepts WHERE deprecated", (store.now(env),)
            )
            connection.execute("DELETE FROM concepts WHERE deprecated")
            connection.execute(
                "UPDATE learner SET current_focus = '' WHERE current_focus NOT IN (SELECT name FROM concepts)"
            )
            settle(connection)
        decayed = [
            SkillChange(concept=concept, old=old, new=round(old * DECAY, 4), status=DECAYING)
            for concept, old in connection.execute(_STALE, (forced, store.now(env, STALE_DAYS)))
        ]
        for skill in decayed:
            connection.execute(
                """UPDATE skills SET mastery_weight = :new, faded = :old - :new, status = :status
                WHERE concept = :concept""",
                skill,
            )
        if dry_run:
            connection.rollback()
    return {"skills": decayed, "removed": removed, "dryRun": dry_run}
