"""What a project's agents keep getting wrong, and what its user keeps telling them."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dejavu._facts.fixes.cures import EDIT, cure_of, is_reusable
from dejavu._facts.rows import LASTING, RULE
from dejavu._features.mentor.occurrences import MistakeOccurrence, best_fix, occurrences, within
from dejavu._features.mentor.references import EventReference
from dejavu._features.mentor.results import ErrorLesson, Instruction
from dejavu._features.mentor.scope import Scope
from dejavu._features.mentor.store import MISTAKE, node_id

#: Turns a stored reference into an address.
Locate = Callable[[EventReference], str]
_ADDRESSES = 5
_OTHER_WORDINGS = 3
_LINT_RULE = re.compile(r" \(([a-z][\w/-]{1,40})\)$|(?:^|: )([A-Z]{1,4}\d{3,4}) |^\d+:\d+ error .* ([\w@/]+-[\w/-]+)$")
_SAYINGS = """SELECT theme, text, firmness, time, original, folder,
    session, position, '', event, source, store, locator, stamp, rules
    FROM sayings JOIN readings ON key = session WHERE theme != 0 AND {} ORDER BY time DESC, session, position DESC"""


class Trouble(NamedTuple):
    """The occurrences that make one lesson, the latest first, and the one whose fix stands for them."""

    found: list[MistakeOccurrence]
    shown: MistakeOccurrence
    steps: list[str]

    @property
    def sessions(self) -> int:
        return len({seen.where.session for seen in self.found})

    @property
    def is_lesson(self) -> bool:
        """A slip that was mended in the code teaches nothing until it recurs, nor does a wrong file name."""
        if self.steps:
            return len(self.found) > 1 or is_reusable(self.steps)
        return self.sessions > 1 and not (self.shown.only_looked and self.shown.failure_class == "missing-file")


class SaidInstruction(NamedTuple):
    theme: int
    text: str
    firmness: int
    time: str
    original: str
    folder: str
    where: EventReference


def occurrences_in(connection: sqlite3.Connection, scope: Scope) -> list[MistakeOccurrence]:
    return within(scope, occurrences(connection, *scope.condition("o.time")))


def troubles_of(found: Iterable[MistakeOccurrence]) -> list[Trouble]:
    """The costliest first. Errors that one step cures are one, and so are those of one lint rule."""
    by_error: dict[str, list[MistakeOccurrence]] = {}
    for seen in found:
        by_error.setdefault(lint_rule(seen) or seen.mistake, []).append(seen)
    by_cure: dict[tuple[str, ...], list[Trouble]] = {}
    for key, alike in by_error.items():
        trouble = Trouble(alike, *best_fix(alike))
        # The same line in two files is no one step.
        cures = tuple(step if step.startswith(EDIT) else cure_of(step, trouble.shown.command) for step in trouble.steps)
        by_cure.setdefault(cures or ("", key), []).append(trouble)
    troubles = list(map(_merged, by_cure.values()))
    troubles.sort(key=lambda one: (len(one.found), one.sessions, bool(one.steps), one.found[0].time), reverse=True)
    return troubles


def _merged(troubles: list[Trouble]) -> Trouble:
    if len(troubles) == 1:
        return troubles[0]
    first = max(troubles, key=lambda trouble: (trouble.shown.has_own_fix, len(trouble.found)))
    found = sorted((seen for trouble in troubles for seen in trouble.found), key=lambda seen: seen.time, reverse=True)
    return Trouble(found, first.shown, first.steps)


def lint_rule(seen: MistakeOccurrence) -> str:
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
        "projects": _projects(scope, (seen.folder for seen in trouble.found)),
        "last": trouble.found[0].time,
    }


def standing_instructions(connection: sqlite3.Connection, scope: Scope) -> list[list[SaidInstruction]]:
    """Each with the times that it was said, the latest first. The most repeated come first."""
    condition, values = scope.condition("time")
    themes: dict[int, dict[str, SaidInstruction]] = {}
    for row in connection.execute(_SAYINGS.format(condition), values):
        said = SaidInstruction._make((*row[:6], EventReference._make(row[6:])))
        themes.setdefault(said.theme, {}).setdefault(said.original, said)
    standing = [repeats for theme in themes.values() if _is_standing(repeats := list(theme.values()))]
    return sorted(standing, key=lambda repeats: (len(repeats), _sessions(repeats), repeats[0].time), reverse=True)


def _is_standing(repeats: list[SaidInstruction]) -> bool:
    """Within one session a request is often repeated only because the task is not done yet."""
    firmest = max(said.firmness for said in repeats)
    return firmest == LASTING or _sessions(repeats) > 1 or (firmest == RULE and len(repeats) > 1)


def _sessions(repeats: list[SaidInstruction]) -> int:
    return len({said.where.session for said in repeats})


def instruction(repeats: list[SaidInstruction], scope: Scope, locate: Locate) -> Instruction:
    uses = Counter(said.text.casefold() for said in repeats)
    ranked = sorted(repeats, key=lambda said: (said.firmness, uses[said.text.casefold()]), reverse=True)
    wordings = list({said.text.casefold(): said.text for said in ranked}.values())
    latest = repeats[:_ADDRESSES]
    return {
        "text": wordings[0],
        "also": wordings[1 : 1 + _OTHER_WORDINGS],
        "times": len(repeats),
        "sessions": _sessions(repeats),
        "addresses": [locate(said.where) for said in latest],
        "dates": [said.time[:10] for said in latest],
        "projects": _projects(scope, (said.folder for said in repeats)),
    }


def _projects(scope: Scope, folders: Iterable[str]) -> list[str]:
    return [project for project, _ in Counter(scope.projects[folder] for folder in folders).most_common() if project]


def top_lessons(
    connection: sqlite3.Connection, scope: Scope, limit: int | None, locate: Locate
) -> tuple[list[ErrorLesson], list[Instruction]]:
    troubles = [trouble for trouble in troubles_of(occurrences_in(connection, scope)) if trouble.is_lesson]
    return (
        [error_lesson(trouble, scope, locate) for trouble in troubles[:limit]],
        [instruction(repeats, scope, locate) for repeats in standing_instructions(connection, scope)[:limit]],
    )
