"""Answering a question from the graph, and taking feedback on the answer."""

from __future__ import annotations

import os
import sqlite3

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Json
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._features.mentor import store, topics
from dejavu._features.mentor.fix import matching
from dejavu._features.mentor.references import References, shown_occurrence
from dejavu._features.mentor.skills import move_skill
from dejavu._features.mentor.store import CHAT, MISTAKE, SESSION, SKILL, first_row, node_id, rows
from dejavu._sessions.failures.classes import CLASSES, OTHER, class_of

UP, DOWN, NONE = "up", "down", "none"
_UP_GAIN, _DOWN_LOSS = 0.10, 0.05
#: A class can hold hundreds of Mistakes, and feedback is only about those that the answer rests on.
MOST_EVIDENCE = 5
#: Below this confidence a Skill's weight is called uncertain.
_SURE_FROM = 0.6
_QUESTION_CHARS = 2000
_EVIDENCE = f"""SELECT * FROM mistakes WHERE concept != ?1 AND failure_class NOT IN ('', '{OTHER}')
    AND failure_class IN (SELECT failure_class FROM mistakes WHERE concept = ?1) AND ?2 IN ('', failure_class)
    ORDER BY coalesce(confidence, 0.5) DESC, times DESC, last_seen DESC, key"""


def chat(env: Environment, question: str, topic: str | None = None, feedback: str = NONE) -> Json:
    """Without a topic it is inferred from the question; without either, it is the current focus."""
    if feedback not in (UP, DOWN, NONE):
        env.warn(f"feedback is {UP}, {DOWN} or {NONE}, not {feedback!r}, so none was recorded")
    question = mask_secrets(store.storable(question)).strip()
    with store.amend(env) as connection:
        seen = matching(connection, question) if question else []
        topic = _topic(connection, question, topic, seen)
        own = next((row for row in sorted(seen, key=lambda row: not row["steps"]) if row["concept"] == topic), None)
        evidence = _evidence(connection, topic, question, own["failure_class"] if own else class_of(question))
        skill = first_row(connection, "SELECT * FROM skills WHERE concept = ?", topic)
        example = shown_occurrence(connection, evidence[0]["key"]) if evidence else None
        cited = ([own["mistake"]] if own else []) + [mistake["key"] for mistake in evidence]
        key = _add_session(env, connection, question or f"a question about {topic}", topic, evidence, cited)
        changes = _rate(env, connection, key, topic, feedback) if feedback in (UP, DOWN) else []
    used = [(SKILL, topic)] * bool(skill) + [(MISTAKE, mistake) for mistake in cited] + [(SESSION, key)]
    shown = ("concept", "description", "failure_class")
    return {
        "topic": topic,
        "answer": "\n\n".join(_paragraphs(References(env), topic, skill, own, evidence, example)),
        "evidence": [{"id": node_id(MISTAKE, it["key"]), **{name: it[name] for name in shown}} for it in evidence],
        "used_node_ids": [node_id(*node) for node in used],
        "feedback": feedback if feedback in (UP, DOWN) else NONE,
        "skills": changes,
    }


def give_feedback(env: Environment, feedback: str) -> Json:
    """Rate the last answer, once."""
    if feedback not in (UP, DOWN):
        raise DejavuError(f"feedback is {UP} or {DOWN}, not {feedback!r}")
    with store.amend(env) as connection:
        last = first_row(connection, "SELECT * FROM sessions WHERE origin = ? ORDER BY time DESC, rowid DESC", CHAT)
        if last is None:
            raise DejavuError("there is no answer to rate yet: ask with `dejavu mentor chat QUESTION`")
        if last["feedback"] not in (NONE, feedback):
            raise DejavuError(f"the last answer is rated {last['feedback']} already")
        changes = _rate(env, connection, last["key"], last["topic"], feedback) if last["feedback"] == NONE else []
    return {"topic": last["topic"], "feedback": feedback, "skills": changes}


def _topic(connection: sqlite3.Connection, question: str, chosen: str | None, seen: list[Json]) -> str:
    if chosen is not None:
        return topics.exact_topic(connection, chosen)
    if question:
        topic = topics.infer_topic(connection, question, seen[0]["concept"] if seen else "")
    else:
        topic = (first_row(connection, "SELECT * FROM learner") or {}).get("current_focus", "")
    if not topic:
        raise topics.unknown_topic(connection, "cannot tell what the question is about: name a topic with --topic")
    return topic


def _evidence(connection: sqlite3.Connection, topic: str, question: str, failure_class: str) -> list[Json]:
    """Mistakes on other Concepts whose class occurs on this one: the question's class, if it shows one."""
    asked = topics.stems(question)
    found = rows(connection, _EVIDENCE, topic, "" if failure_class == OTHER else failure_class)
    found.sort(key=lambda it: -len(asked & topics.stems(f"{it['description']} {it['failure_class']}")))
    return found[:MOST_EVIDENCE]


def _paragraphs(
    references: References, topic: str, skill: Json | None, own: Json | None, evidence: list[Json], example: Json | None
) -> list[str]:
    paragraphs = []
    if own:
        times = "once" if own["times"] == 1 else f"{own['times']} times"
        paragraphs.append(f"This has occurred {times} in your sessions on {topic}: {own['description']}")
        paragraphs.append(_outcome(references, own))
    if evidence:
        first = evidence[0]
        kind = CLASSES.get(first["failure_class"], CLASSES[OTHER])
        paragraphs.append(
            f"One kind of error on {topic} has also occurred on {first['concept']}: {first['description']}\n"
            f"Both are {first['failure_class']} errors: {kind.meaning}."
        )
        paragraphs += [_outcome(references, example)] if example and not own else []
        paragraphs.append(f"The usual fix: {kind.advice}")
    if not paragraphs:
        return [f"Nothing in the graph bears on this question about {topic}. What is the exact error?"]
    if skill:
        doubt = ", on little evidence" * (skill["confidence"] < _SURE_FROM)
        paragraphs.append(f"Your skill in {topic} stands at {skill['mastery_weight']:.2f}{doubt}.")
    return paragraphs


def _outcome(references: References, occurrence: Json) -> str:
    place = references.resolve(occurrence)
    source = place["address"] + " (the transcript is gone)" * (not place["available"])
    if not occurrence["steps"]:
        return f"No fix for it is recorded. See {source}"
    return "\n".join(["It passed after:", *(f"  {step}" for step in occurrence["steps"].split("\n")), f"See {source}"])


def _add_session(
    env: Environment, connection: sqlite3.Connection, question: str, topic: str, evidence: list[Json], cited: list[str]
) -> str:
    key = f"{CHAT}:{os.urandom(8).hex()}"
    values = (key, CHAT, shorten(one_line(question), _QUESTION_CHARS), store.now(env), topic)
    connection.execute("INSERT INTO sessions (key, origin, summary, time, topic) VALUES (?, ?, ?, ?, ?)", values)
    concepts = dict.fromkeys([topic, *(mistake["concept"] for mistake in evidence)])
    connection.executemany("INSERT INTO touched (session, concept) VALUES (?, ?)", [(key, it) for it in concepts])
    connection.executemany("INSERT INTO cited VALUES (?, ?)", [(key, mistake) for mistake in cited])
    return key


def _rate(env: Environment, connection: sqlite3.Connection, session: str, topic: str, feedback: str) -> list[Json]:
    connection.execute("UPDATE sessions SET feedback = ? WHERE key = ?", (feedback, session))
    if feedback == DOWN:
        change = move_skill(connection, topic, -_DOWN_LOSS)
    else:
        change = move_skill(connection, topic, _UP_GAIN, _UP_GAIN, practised=store.now(env))
        connection.execute(
            """UPDATE mistakes SET confidence = min(1.0, round(coalesce(confidence, 0.5) + ?, 4))
            WHERE key IN (SELECT mistake FROM cited WHERE session = ?)""",
            (_UP_GAIN, session),
        )
    return [change] if change else []
