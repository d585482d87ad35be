"""Has this error occurred before, and what made it pass?"""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._facts.fixes.cures import cure_of, usable_steps
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.matching import matching
from dejavu._features.mentor.occurrences import MistakeOccurrence, best_fix
from dejavu._features.mentor.references import References
from dejavu._features.mentor.results import Fix, Fixes
from dejavu._features.mentor.scope import everywhere, matching_project
from dejavu._features.mentor.store import MISTAKE, last_learned, node_id

DEFAULT_LIMIT = 3


def find_fixes(env: Environment, error: str, limit: int = DEFAULT_LIMIT, project: str = "") -> Fixes:
    """`fixes` are the ways in which it was mended, the closest error's most common way first."""
    if not error.strip():
        raise DejavuError("give the error's text, such as its last line")
    with GRAPH.read(env) as connection:
        learned = last_learned(connection)
        scope = matching_project(env, connection, project) if project else everywhere(env, connection)
        found = matching(connection, scope, error)
    mended = [seen for seen in found if usable_steps(seen.stored_steps)]
    unfixed: dict[str, MistakeOccurrence] = {}
    for seen in found:
        if not usable_steps(seen.stored_steps):
            unfixed.setdefault(seen.mistake, seen)

    references = References(env)
    fixes: list[Fix] = []
    while mended and len(fixes) < limit:
        shown, steps = best_fix([seen for seen in mended if seen.mistake == mended[0].mistake])
        fixes.append(_entry(shown, steps, references))
        given = set(map(cure_of, steps))
        mended = [seen for seen in mended if given.isdisjoint(map(cure_of, usable_steps(seen.stored_steps)))]
    return {
        "seen": len(found),
        "fixes": fixes,
        "unfixed": [_entry(seen, [], references) for seen in list(unfixed.values())[:limit]],
        "learned": learned,
    }


def _entry(seen: MistakeOccurrence, steps: list[str], references: References) -> Fix:
    return {
        "id": node_id(MISTAKE, seen.mistake),
        "error": seen.description,
        "address": references.address(seen.where),
        "available": references.is_available(seen.where),
        "steps": steps,
        "resolved": bool(seen.resolved),
        "command": seen.command,
        "concept": seen.concept,
        "failure_class": seen.failure_class,
        "time": seen.time,
    }
