"""`mentor lessons`: the lessons of a repository, of a named project, or of all."""

from __future__ import annotations

from collections import Counter

from dejavu._base.environment import Environment
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.lessons import top_lessons
from dejavu._features.mentor.references import EventReference, References, TranscriptPlace
from dejavu._features.mentor.results import ErrorLesson, Instruction, Lessons
from dejavu._features.mentor.scope import Scope, everywhere, usual_scope
from dejavu._features.mentor.store import last_learned
from dejavu._search.filters import Filters

DEFAULT_LIMIT = 10
Lesson = ErrorLesson | Instruction


def lessons(env: Environment, filters: Filters, anywhere: bool = False, limit: int = DEFAULT_LIMIT) -> Lessons:
    with GRAPH.read(env) as connection:
        scope = usual_scope(env, connection, filters.project, anywhere)
        scope.sources = list(filters.sources)
        scope.since = filters.since
        scope.until = filters.until
        errors, instructions = top_lessons(connection, scope, limit, References(env).address)
        learned = last_learned(connection)
    return {"errors": errors, "instructions": instructions, "project": scope.name or None, "learned": learned}


class LessonBook:
    """Every lesson of one of `projects_by_cost`, or with "" of all, and the way to each one's moment."""

    def __init__(self, env: Environment, project: str) -> None:
        self._env = env
        self._references = References(env)
        self._places: dict[str, EventReference] = {}
        with GRAPH.read(env) as connection:
            known = everywhere(env, connection).projects
            scope = Scope({folder: its for folder, its in known.items() if project in ("", its)}, project)
            errors, instructions = top_lessons(connection, scope, None, self._address)
        self.lessons: list[Lesson] = [*errors, *instructions]
        env.redactor.document(self.lessons)

    def _address(self, where: EventReference) -> str:
        address = self._references.address(where)
        self._places.setdefault(address, where)
        return address

    def moment(self, lesson: Lesson) -> TranscriptPlace:
        return References(self._env).moment(self._places[lesson["addresses"][0]])

    def projects_by_cost(self) -> list[str]:
        costs: Counter[str] = Counter()
        for lesson in self.lessons:
            costs.update(dict.fromkeys(lesson["projects"], lesson["times"]))
        return [project for project, _ in costs.most_common()]


def mentions(lesson: Lesson, words: str) -> bool:
    """Whether each of the words stands somewhere in the lesson, in any case."""
    text = " ".join(str(value) for key, value in lesson.items() if key not in ("id", "addresses")).casefold()
    return all(word in text for word in words.casefold().split())
