"""Lessons as lines for AGENTS.md or CLAUDE.md. Those files are only read."""

from __future__ import annotations

import os
import re

from dejavu._base.environment import Environment
from dejavu._base.errors import reason
from dejavu._base.text.escaping import code_span, list_item
from dejavu._base.text.plainfile import read_plain
from dejavu._facts.fixes.cures import cure_of
from dejavu._facts.fixes.ways import RUN_AS
from dejavu._features.mentor.results import ErrorLesson, Lessons
from dejavu._features.mentor.themes import gist_of
from dejavu._index.remembered import learn_credentials

_FILES = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
#: A sentence that holds this share of an instruction's words says it already.
_COVERED = 0.7


def with_note_lines(env: Environment, found: Lessons) -> Lessons:
    projects = {project for lesson in found["errors"] for project in lesson["projects"]}
    projects |= {project for lesson in found["instructions"] for project in lesson["projects"]}
    # Lines for several projects have no one place, so nothing can be left out of them.
    folders = [*projects] if len(projects) == 1 else []
    notes = _read(env, [os.path.join(folder, name) for folder in folders for name in _FILES])
    written = "\n".join(notes.values())
    learn_credentials(env)
    env.redactor.document(found)  # A credential is not recognised once it has been escaped.
    lines = [
        _error_line(lesson)
        for lesson in found["errors"]
        if not all(cure_of(step) in written for step in lesson["steps"])
    ]
    for said in found["instructions"]:
        if (line := list_item(said["text"])) not in written and not _is_said(said["text"], written):
            lines.append(line)
    return {**found, "lines": lines, "files": list(notes)}


def _read(env: Environment, paths: list[str]) -> dict[str, str]:
    notes = {}
    for path in filter(os.path.isfile, paths):
        try:
            notes[path] = read_plain(path)
        except OSError as error:
            env.warn(f"{path}: {reason(error)}; what it says may be repeated")
    return notes


def _is_said(instruction: str, written: str) -> bool:
    terms = gist_of(instruction).terms
    sentences = map(gist_of, re.split(r"\n|\. ", written))
    return any(len(terms & sentence.terms) >= _COVERED * len(terms) for sentence in sentences)


def _error_line(lesson: ErrorLesson) -> str:
    return f"- On {code_span(lesson['error'])}, {', then '.join(map(_advice, lesson['steps']))}."


def _advice(step: str) -> str:
    if step.startswith(RUN_AS):
        return f"run the command this way: {code_span(step.removeprefix(RUN_AS))}"
    return f"run {code_span(step)}"
