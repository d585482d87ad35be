"""Lessons in words, for a person or an agent."""

from __future__ import annotations

from dejavu._base.text.amounts import plural
from dejavu._features.mentor.results import ErrorLesson, Instruction


def times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def how_often(lesson: ErrorLesson | Instruction) -> str:
    if lesson["times"] == 1:
        return "once"
    return f"{lesson['times']} times in {plural(lesson['sessions'], 'session')}"


def error_lines(lesson: ErrorLesson) -> list[str]:
    lines = [f"{lesson['error']} ({how_often(lesson)})"]
    lines += [f"  Fix: {step}" for step in lesson["steps"]] or ["  No fix is on record."]
    return [*lines, f"  See {lesson['addresses'][0]}"]


def instruction_line(instruction: Instruction) -> str:
    return f"“{instruction['text']}” ({how_often(instruction)})"
