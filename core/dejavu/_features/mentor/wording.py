"""Lessons in words, for a person or an agent."""

from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._facts.fixes.guards import EDIT
from dejavu._features.mentor.results import ErrorLesson, Instruction


def times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def how_often(lesson: ErrorLesson | Instruction) -> str:
    if lesson["times"] == 1:
        return "once"
    return f"{lesson['times']} times in {plural(lesson['sessions'], 'session')}"


def fix_heading(steps: list[str]) -> str:
    """An edit is made already, so it is history and nothing to do."""
    return "How it was mended then" if any(step.startswith(EDIT) for step in steps) else "It passed after"


def error_lines(lesson: ErrorLesson) -> list[str]:
    lines = [f"{lesson['error']} ({how_often(lesson)})"]
    lines += [f"  {'Mended then' if step.startswith(EDIT) else 'Fix'}: {step}" for step in lesson["steps"]]
    lines += [] if lesson["steps"] else ["  No fix is on record."]
    return [*lines, f"  See {lesson['addresses'][0]}"]


def instruction_line(instruction: Instruction) -> str:
    return f"“{instruction['text']}” ({how_often(instruction)})"


def no_lessons(place: str) -> str:
    return f"No lessons {place} yet: no command has mended an error in two sessions, and no instruction recurs."
