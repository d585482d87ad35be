"""`mentor lessons`: the lessons of a repository, of a named project, or of all."""

from __future__ import annotations

import sqlite3
from collections import Counter

from dejavu._base.environment import Environment
from dejavu._features.mentor.lessons import top_lessons
from dejavu._features.mentor.references import Moment, References
from dejavu._features.mentor.results import ErrorLesson, Instruction, Lessons
from dejavu._features.mentor.scope import Scope, everywhere, usual_scope
from dejavu._features.mentor.store import GRAPH, last_learned
from dejavu._search.filters import Filters
from dejavu._sessions.locate import locate

DEFAULT_LIMIT = 10
Lesson = ErrorLesson | Instruction


def lessons(env: Environment, filters: Filters, anywhere: bool = False, limit: int = DEFAULT_LIMIT) -> Lessons:
    with GRAPH.read(env) as connection:
        scope = usual_scope(env, connection, filters.project, anywhere)
        scope.sources = list(filters.sources)
        scope.since = filters.since
        scope.until = filters.until
        return _lessons(env, connection, scope, limit)


def lessons_of_project(env: Environment, project: str) -> Lessons:
    """All of them, of one of `projects_by_cost`, or with "" of every project."""
    with GRAPH.read(env) as connection:
        known = everywhere(env, connection).projects
        scope = Scope({folder: its for folder, its in known.items() if project in ("", its)}, project)
        return _lessons(env, connection, scope, None)


def _lessons(env: Environment, connection: sqlite3.Connection, scope: Scope, limit: int | None) -> Lessons:
    errors, instructions = top_lessons(connection, scope, limit, References(env).address)
    return {
        "errors": errors,
        "instructions": instructions,
        "project": scope.name or None,
        "learned": last_learned(connection),
    }


def projects_by_cost(found: Lessons) -> list[str]:
    costs: Counter[str] = Counter()
    for lesson in all_of(found):
        costs.update(dict.fromkeys(lesson["projects"], lesson["times"]))
    return [project for project, _ in costs.most_common()]


def all_of(found: Lessons) -> list[Lesson]:
    return [*found["errors"], *found["instructions"]]


def mentions(lesson: Lesson, words: str) -> bool:
    """Whether each of the words stands somewhere in the lesson, in any case."""
    text = " ".join(str(value) for key, value in lesson.items() if key not in ("id", "addresses")).casefold()
    return all(word in text for word in words.casefold().split())


def moment_at(env: Environment, address: str) -> Moment:
    """Where one of a lesson's addresses leads."""
    session, _, event = address.partition("#event-")
    return Moment(locate(env, session).session, int(event) if event else None, None)
