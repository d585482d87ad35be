"""How a Skill moves."""

from __future__ import annotations

import sqlite3

from dejavu._features.mentor.results import SkillChange
from dejavu._features.mentor.store import DECAYING, IN_PROGRESS, MASTERED, first_row

MASTERED_WEIGHT = 0.8
MASTERED_CONFIDENCE = 0.7


def earned(passing_sessions: int, errors: int, fixed: int) -> tuple[float, float]:
    """The weight and confidence that the history alone gives. Both are 0.5 without any."""
    evidence = passing_sessions + errors
    return (2 + passing_sessions + fixed / 2) / (4 + evidence), (5 + evidence) / (10 + evidence)


def clamped(value: float) -> float:
    return round(min(1.0, max(0.0, value)), 4)


def move_skill(
    connection: sqlite3.Connection, concept: str, weight: float, confidence: float = 0, practised: str = ""
) -> SkillChange | None:
    """Add to a Skill's numbers, and judge its status anew. Later practice gives back what it lost by decay.

    Returns the change of weight; None if the Concept has no Skill.
    """
    skill = first_row(connection, "SELECT * FROM skills WHERE concept = ?", concept)
    if skill is None:
        return None
    is_revived = skill["status"] == DECAYING and practised > skill["last_practised"]
    new_weight = clamped(skill["mastery_weight"] + weight + skill["faded"] * is_revived)
    new_confidence = clamped(skill["confidence"] + confidence)
    status = skill["status"]
    if status != DECAYING or is_revived:
        status = MASTERED if new_weight >= MASTERED_WEIGHT and new_confidence >= MASTERED_CONFIDENCE else IN_PROGRESS
    connection.execute(
        """UPDATE skills SET mastery_weight = ?, confidence = ?, status = ?, faded = faded * ?,
        last_practised = max(last_practised, ?) WHERE concept = ?""",
        (new_weight, new_confidence, status, not is_revived, practised, concept),
    )
    return {"concept": concept, "old": skill["mastery_weight"], "new": new_weight, "status": status}
