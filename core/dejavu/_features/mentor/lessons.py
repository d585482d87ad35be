"""What the next session can do again: a step that mended errors in more than one session."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from dejavu._facts.failures.classes import RUNTIME_VERSION
from dejavu._facts.failures.signature import is_general
from dejavu._facts.fixes.cures import cure_of, is_repeatable, usable_steps
from dejavu._facts.fixes.ways import way_of
from dejavu._features.mentor.instructions import instruction, standing_instructions
from dejavu._features.mentor.occurrences import MistakeOccurrence, best_fix, occurrences, within
from dejavu._features.mentor.references import Locate
from dejavu._features.mentor.results import ErrorLesson, Instruction
from dejavu._features.mentor.scope import Scope
from dejavu._features.mentor.store import MISTAKE, node_id

_ADDRESSES = 5
_OTHER_WORDINGS = 3
_LINT_RULE = re.compile(r" \(([a-z][\w/-]{1,40})\)$|(?:^|: )([A-Z]{1,4}\d{3,4}) |^\d+:\d+ error .* ([\w@/]+-[\w/-]+)$")


class Trouble(NamedTuple):
    """Occurrences that belong together, the latest first, and the one whose fix stands for them."""

    found: list[MistakeOccurrence]
    shown: MistakeOccurrence
    steps: list[str]

    @property
    def sessions(self) -> int:
        return _sessions(self.found)

    @property
    def cost(self) -> tuple[int, int, bool, str]:
        return len(self.found), self.sessions, bool(self.steps), self.found[0].time


def occurrences_in(connection: sqlite3.Connection, scope: Scope) -> list[MistakeOccurrence]:
    return within(scope, occurrences(connection, *scope.condition("o.time")))


def lessons_among(found: Iterable[MistakeOccurrence]) -> list[Trouble]:
    """The costliest first. Errors that one step cures are one lesson."""
    by_error: dict[str, list[MistakeOccurrence]] = {}
    for seen in found:
        by_error.setdefault(seen.mistake, []).append(seen)
    by_cure: dict[str, list[MistakeOccurrence]] = {}
    for alike in by_error.values():
        if (cure := _usual_cure(alike)) and not is_general(alike[0].description):
            by_cure.setdefault(cure, []).extend(alike)
    lessons = filter(None, (_lesson(cure, cured) for cure, cured in by_cure.items()))
    return sorted(lessons, key=lambda lesson: lesson.cost, reverse=True)


def _cures(seen: MistakeOccurrence) -> dict[str, str]:
    """Those of its steps that can be done again, each by what it comes to."""
    failed = seen.command if seen.has_own_fix else ""
    return {cure_of(step, failed): step for step in usable_steps(seen.stored_steps) if is_repeatable(step, failed)}


def _usual_cure(alike: list[MistakeOccurrence]) -> str:
    """What most fixes of one error share, whatever else each did; "" if they share nothing."""
    mended = [seen for seen in alike if seen.stored_steps]
    counts = Counter(cure for seen in mended for cure in reversed(_cures(seen)))
    cure, count = next(iter(counts.most_common(1)), ("", 0))
    return cure if 2 * count > len(mended) else ""


def _lesson(cure: str, found: list[MistakeOccurrence]) -> Trouble | None:
    found.sort(key=lambda seen: seen.time, reverse=True)
    proofs = [seen for seen in found if seen.has_own_fix and cure in _cures(seen)]
    times = Counter(seen.mistake for seen in proofs)
    shown = max(proofs, key=lambda seen: times[seen.mistake], default=None)
    if shown is None:
        return None
    if shown.failure_class == RUNTIME_VERSION:
        held = found  # The wrong runtime stops every session alike, and most give up. One that did not is proof.
    elif way_of(_cures(shown)[cure], shown.command):
        held = proofs
    else:  # An install can lie between any error and its pass, so it counts only for one that it has mended twice.
        found = [seen for seen in found if times[seen.mistake] > 1]
        held = [seen for seen in proofs if seen.mistake == shown.mistake]
    return Trouble(found, shown, _shared_steps(shown, proofs)) if _sessions(held) > 1 else None


def _shared_steps(shown: MistakeOccurrence, proofs: list[MistakeOccurrence]) -> list[str]:
    """A way to call a program keeps its arguments only if they were always the same."""
    fixes = list(map(_cures, proofs))
    steps = []
    for cure, step in _cures(shown).items():
        wordings = [fix[cure] for fix in fixes if cure in fix]
        if 2 * len(wordings) > len(fixes):
            way = way_of(step, shown.command)
            is_constant = wordings.count(step) == len(wordings) > 1 and "…" not in step
            steps.append(way.step if way and not is_constant else step)
    return steps


def _sessions(found: list[MistakeOccurrence]) -> int:
    return len({seen.where.session for seen in found})


def troubles_of(found: list[MistakeOccurrence]) -> list[Trouble]:
    """For one who asks what goes wrong: the lessons, then the other errors, each with how it was mended then."""
    lessons = lessons_among(found)
    taught = {seen.mistake for lesson in lessons for seen in lesson.found}
    by_error: dict[str, list[MistakeOccurrence]] = {}
    for seen in found:
        if seen.mistake not in taught:
            by_error.setdefault(_lint_rule(seen) or seen.mistake, []).append(seen)
    others = [Trouble(alike, *best_fix(alike)) for alike in by_error.values()]
    return lessons + sorted(others, key=lambda trouble: trouble.cost, reverse=True)


def _lint_rule(seen: MistakeOccurrence) -> str:
    found = _LINT_RULE.search(seen.description) if seen.failure_class == "lint" else None
    return found[found.lastindex or 0] if found else ""


def error_lesson(trouble: Trouble, scope: Scope, locate: Locate) -> ErrorLesson:
    shown = trouble.shown
    descriptions = {seen.mistake: seen.description for seen in reversed(trouble.found)}
    others = Counter(seen.mistake for seen in trouble.found if seen.mistake != shown.mistake)
    also = dict.fromkeys(descriptions[mistake] for mistake, _ in others.most_common())
    places = list(dict.fromkeys([shown.where, *(seen.where for seen in trouble.found[:_ADDRESSES])]))
    return {
        "id": node_id(MISTAKE, shown.mistake),
        "error": shown.description,
        "also": [error for error in also if error != shown.description][:_OTHER_WORDINGS],
        "times": len(trouble.found),
        "sessions": trouble.sessions,
        "steps": trouble.steps,
        "addresses": list(map(locate, places[:_ADDRESSES])),
        "command": shown.command,
        "concept": shown.concept,
        "failure_class": shown.failure_class,
        "projects": scope.projects_of(seen.folder for seen in trouble.found),
        "last": trouble.found[0].time,
    }


def top_lessons(
    connection: sqlite3.Connection, scope: Scope, limit: int | None, locate: Locate
) -> tuple[list[ErrorLesson], list[Instruction]]:
    troubles = lessons_among(occurrences_in(connection, scope))
    return (
        [error_lesson(trouble, scope, locate) for trouble in troubles[:limit]],
        [instruction(repeats, scope, locate) for repeats in standing_instructions(connection, scope)[:limit]],
    )
