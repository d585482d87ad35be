"""The lines with which the mentor greets."""

from __future__ import annotations

import sqlite3

from dejavu._base.environment import Environment
from dejavu._base.model import Json
from dejavu._base.paths import with_tilde
from dejavu._base.text.amounts import plural
from dejavu._base.times import to_epoch
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.lessons import top_lessons
from dejavu._features.mentor.references import References
from dejavu._features.mentor.results import Opening
from dejavu._features.mentor.scope import usual_scope
from dejavu._features.mentor.store import (
    LEARNER,
    MISTAKE,
    NAMELESS,
    SESSION,
    SKILL,
    SUBAGENT,
    first_row,
    last_learned,
    node_id,
)
from dejavu._features.mentor.wording import error_lines, instruction_line, no_lessons

NOTHING_YET = "Nothing is known yet: no failed command was found in your history. `dejavu mentor seed` writes a demo."
WHOSE_ERRORS = "These errors occurred in your sessions, whoever made them: you or an agent."
_SUMMARY_CHARS = 90
_LESSONS = 3
_NEWEST = f"SELECT * FROM sessions WHERE origin != '{SUBAGENT}' ORDER BY time DESC, rowid DESC"
_STRENGTH = """SELECT * FROM skills JOIN concepts ON name = concept WHERE status = 'mastered' AND NOT deprecated
    ORDER BY mastery_weight DESC, concept"""
_WEAK_SPOT = """SELECT * FROM skills s WHERE EXISTS (SELECT 1 FROM mistakes WHERE concept = s.concept AND NOT resolved)
    ORDER BY mastery_weight, concept"""
_OPEN_MISTAKE = "SELECT * FROM mistakes WHERE concept = ? AND NOT resolved ORDER BY times DESC, last_seen DESC, key"


def start(env: Environment) -> Opening:
    """The lessons, or that there are none."""
    with GRAPH.read(env) as connection:
        opening = greeting(connection, env.clock())
        scope = usual_scope(env, connection)
        errors, instructions = top_lessons(connection, scope, _LESSONS, References(env).address)
    place = f"in {with_tilde(scope.name, env.home)}" if scope.name else "across your projects"
    if opening["learned"]:
        opening["lines"] = [no_lessons(place), "`dejavu mentor fix ERROR` says how an error was mended before."]
        del opening["used_node_ids"][1:]  # It rests on the Learner alone.
    if errors or instructions:
        lines = [f"What has mended errors {place}:"] if errors else []
        lines += [f"  {line}" for lesson in errors for line in error_lines(lesson)]
        if instructions:
            lines += [f"What you keep telling agents {place}:", *(f"  {instruction_line(one)}" for one in instructions)]
        opening["lines"] = [*lines, "`dejavu mentor lessons` has more."]
        opening["used_node_ids"] = [lesson["id"] for lesson in errors]
        opening["errors"] = errors
        opening["instructions"] = instructions
    return opening


def greeting(connection: sqlite3.Connection, now: float) -> Opening:
    """Only the demo names a strength and a weak spot. On real history those scores say little about anyone."""
    learner = first_row(connection, "SELECT * FROM learner")
    newest, strength, weak = (first_row(connection, query) for query in (_NEWEST, _STRENGTH, _WEAK_SPOT))
    focus = learner["current_focus"] if learner else ""
    is_rated = not last_learned(connection)
    lines: list[str] = []
    used: list[str] = []

    def say(line: str, *nodes: tuple[str, str]) -> None:
        lines.append(line)
        used.extend(node_id(*node) for node in nodes)

    if learner and (strength or weak or focus):
        say("Hello." if learner["name"] == NAMELESS else f"Hello, {learner['name']}.", (LEARNER, learner["name"]))
        if newest:
            say(f"Last session{_age(newest['time'], now)}: {_short(newest['summary'])}", (SESSION, newest["key"]))
        if strength and is_rated:
            say(f"Strength: {_rated(strength)}.", (SKILL, strength["concept"]))
        if weak and is_rated and (mistake := first_row(connection, _OPEN_MISTAKE, weak["concept"])):
            times = f", seen {mistake['times']} times" if mistake["times"] > 1 else ""
            line = f"Weak spot: {_rated(weak)}. Still open{times}: {_short(mistake['description'])}"
            say(line, (SKILL, weak["concept"]), (MISTAKE, mistake["key"]))
        if focus:
            say(f"Current focus: {focus}.")
        if weak and focus and is_rated:
            choice = f"revisit {weak['concept']}, or " if weak["concept"] != focus else ""
            say(f"Shall we {choice}continue with {focus}?")
    return {
        "lines": lines or [NOTHING_YET],
        "errors": [],
        "instructions": [],
        "strength": strength["concept"] if strength else None,
        "weak_spot": weak["concept"] if weak else None,
        "current_focus": focus or None,
        "used_node_ids": used,
        "learned": last_learned(connection),
    }


def _rated(skill: Json) -> str:
    return f"{skill['concept']} ({skill['mastery_weight']:.2f})"


def _short(text: str) -> str:
    return text if len(text) <= _SUMMARY_CHARS else text[: _SUMMARY_CHARS - 3] + "…"


def _age(timestamp: str, now: float) -> str:
    then = to_epoch(timestamp)
    if then is None:
        return ""
    hours = int((now - then + 0.001) // 3600)  # A stored time is rounded to the millisecond.
    age = plural(hours, "hour") if hours < 24 else plural(hours // 24, "day")
    return " (just now)" if hours < 1 else f" ({age} ago)"
