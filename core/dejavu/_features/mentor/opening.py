"""The lines with which the mentor greets."""

from __future__ import annotations

import sqlite3

from dejavu._base.environment import Environment
from dejavu._base.model import Json
from dejavu._base.times import to_epoch
from dejavu._features.mentor.store import (
    GRAPH,
    LEARNER,
    MISTAKE,
    NAMELESS,
    SESSION,
    SKILL,
    SUBAGENT,
    first_row,
    node_id,
)

NOTHING_YET = "Nothing is known yet. `dejavu mentor learn` reads your history; `dejavu mentor seed` writes a demo."
WHOSE_ERRORS = "These errors occurred in your sessions, whoever made them: you or an agent."
_SUMMARY_CHARS = 90
_NEWEST = f"SELECT * FROM sessions WHERE origin != '{SUBAGENT}' ORDER BY time DESC, rowid DESC"
_STRENGTH = """SELECT * FROM skills JOIN concepts ON name = concept WHERE status = 'mastered' AND NOT deprecated
    ORDER BY mastery_weight DESC, concept"""
_WEAK_SPOT = """SELECT * FROM skills s WHERE EXISTS (SELECT 1 FROM mistakes WHERE concept = s.concept AND NOT resolved)
    ORDER BY mastery_weight, concept"""
_OPEN_MISTAKE = "SELECT * FROM mistakes WHERE concept = ? AND NOT resolved ORDER BY times DESC, last_seen DESC, key"


def start(env: Environment) -> Json:
    with GRAPH.read(env) as connection:
        return opening(connection, env.clock())


def opening(connection: sqlite3.Connection, now: float) -> Json:
    learner = first_row(connection, "SELECT * FROM learner")
    newest, strength, weak = (first_row(connection, query) for query in (_NEWEST, _STRENGTH, _WEAK_SPOT))
    focus = learner and learner["current_focus"]
    lines: list[str] = []
    used: list[str] = []

    def say(line: str, *nodes: tuple[str, str]) -> None:
        lines.append(line)
        used.extend(node_id(*node) for node in nodes)

    if learner and (strength or weak or focus):
        say("Hello." if learner["name"] == NAMELESS else f"Hello, {learner['name']}.", (LEARNER, learner["name"]))
        if newest:
            say(f"Last session{_age(newest['time'], now)}: {_short(newest['summary'])}", (SESSION, newest["key"]))
        if strength:
            say(f"Strength: {_rated(strength)}.", (SKILL, strength["concept"]))
        if weak and (mistake := first_row(connection, _OPEN_MISTAKE, weak["concept"])):
            times = f", seen {mistake['times']} times" * (mistake["times"] > 1)
            line = f"Weak spot: {_rated(weak)}. Still open{times}: {_short(mistake['description'])}"
            say(line, (SKILL, weak["concept"]), (MISTAKE, mistake["key"]))
        if focus:
            say(f"Current focus: {focus}.")
        if weak and focus:
            choice = f"revisit {weak['concept']}, or " * (weak["concept"] != focus)
            say(f"Shall we {choice}continue with {focus}?")
    return {
        "lines": lines or [NOTHING_YET],
        "strength": strength and strength["concept"],
        "weak_spot": weak and weak["concept"],
        "current_focus": focus or None,
        "used_node_ids": used,
        "learned": connection.execute("SELECT learned FROM state").fetchone()[0] or None,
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
    count, unit = (hours, "hour") if hours < 24 else (hours // 24, "day")
    return " (just now)" if hours < 1 else f" ({count} {unit}{'s' * (count > 1)} ago)"
