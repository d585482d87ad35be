"""Quick answers about one repository from what is already learned, for an agent's hook.

They read no transcript and never wait: while a `learn` commits, they raise `DejavuError`. Nothing slow is imported.
"""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._facts.fixes.cures import RUN_AS, cure_of
from dejavu._features.mentor import lessons
from dejavu._features.mentor.access import GRAPH_AT_ONCE
from dejavu._features.mentor.references import unread_address
from dejavu._features.mentor.results import KnownFix, Lessons
from dejavu._features.mentor.scope import repository_at
from dejavu._features.mentor.store import MISTAKE, last_learned, node_id

_LESSONS = 3


def lessons_at(env: Environment, folder: str) -> Lessons:
    """The costliest errors that have a fix, and the most repeated instructions, of the repository at that folder."""
    with GRAPH_AT_ONCE.read(env) as connection:
        scope = repository_at(env, connection, folder)
        troubles = lessons.troubles_of(lessons.occurrences_in(connection, scope))
        standing = lessons.standing_instructions(connection, scope)
        learned = last_learned(connection)
    mended = [trouble for trouble in troubles if trouble.steps and trouble.is_lesson]
    return {
        "errors": [lessons.error_lesson(trouble, scope, unread_address) for trouble in mended[:_LESSONS]],
        "instructions": [lessons.instruction(repeats, scope, unread_address) for repeats in standing[:_LESSONS]],
        "project": scope.name,
        "learned": learned,
    }


def fix_at(env: Environment, folder: str, command: str, output: str) -> KnownFix | None:
    """What mended this very error in the repository at that folder; None if nothing is known to have."""
    # A hook at a session's start has no time to compile these modules' patterns.
    from dejavu._features.mentor.matching import same_error
    from dejavu._features.mentor.occurrences import best_fix

    with GRAPH_AT_ONCE.read(env) as connection:
        scope = repository_at(env, connection, folder)
        found = same_error(connection, scope, command, output) if scope.projects else []
    if not found:
        return None
    shown, steps = best_fix(found)
    if not steps or all(step.startswith(RUN_AS) and cure_of(step) in command for step in steps):
        return None  # It was called that way already.
    return {
        "id": node_id(MISTAKE, shown.mistake),
        "error": shown.description,
        "steps": steps,
        "times": len(found),
        "address": unread_address(shown.where),
    }
