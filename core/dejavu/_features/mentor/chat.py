"""Answering a question from the graph, and taking feedback on the answer."""

from __future__ import annotations

import os
import sqlite3

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Json
from dejavu._base.paths import with_tilde
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._facts.failures.classes import CLASSES, OTHER, class_of
from dejavu._features.mentor import lessons, store, topics
from dejavu._features.mentor.access import amend
from dejavu._features.mentor.instructions import SaidInstruction, instruction
from dejavu._features.mentor.lessons import Trouble
from dejavu._features.mentor.matching import matching
from dejavu._features.mentor.occurrences import shown_occurrence
from dejavu._features.mentor.questions import instructions_asked, troubles_asked
from dejavu._features.mentor.references import References
from dejavu._features.mentor.results import ChatAnswer, FeedbackResult, SkillChange
from dejavu._features.mentor.scope import Scope, everywhere, usual_scope
from dejavu._features.mentor.skills import move_skill
from dejavu._features.mentor.store import CHAT, MISTAKE, SESSION, SKILL, first_row, node_id, rows
from dejavu._features.mentor.wording import error_lines, fix_heading, instruction_line

UP = "up"
DOWN = "down"
NONE = "none"
_UP_GAIN = 0.10
_DOWN_LOSS = 0.05
#: A class can hold hundreds of Mistakes, and feedback is only about those that the answer rests on.
MOST_EVIDENCE = 5
#: Below this confidence a Skill's weight is called uncertain.
_SURE_FROM = 0.6
_QUESTION_CHARS = 2000
_EVIDENCE = f"""SELECT * FROM mistakes WHERE concept != ?1 AND failure_class NOT IN ('', '{OTHER}')
    AND failure_class IN (SELECT failure_class FROM mistakes WHERE concept = ?1) AND ?2 IN ('', failure_class)
    ORDER BY coalesce(confidence, 0.5) DESC, times DESC, last_seen DESC, key"""


def chat(env: Environment, question: str, topic: str | None = None, feedback: str = NONE) -> ChatAnswer:
    """Without a topic it is inferred from the question; without either, it is the current focus."""
    if feedback not in (UP, DOWN, NONE):
        env.warn(f"feedback is {UP}, {DOWN} or {NONE}, not {feedback!r}, so none was recorded")
    question = mask_secrets(store.storable(question)).strip()
    locate = References(env).address
    with amend(env) as connection:
        scope, topic, troubles, standing = _bearing_on(env, connection, question, topic)
        errors = [lessons.error_lesson(trouble, scope, locate) for trouble in troubles]
        instructions = [instruction(repeats, scope, locate) for repeats in standing]
        failure_class = errors[0]["failure_class"] if errors else class_of(question)
        evidence = _evidence(connection, topic, question, failure_class) if topic and len(errors) <= 1 else []
        skill = first_row(connection, "SELECT * FROM skills WHERE concept = ?", topic)
        shown = shown_occurrence(connection, evidence[0]["key"]) if evidence and not errors else None
        cited = [trouble.shown.mistake for trouble in troubles] + [mistake["key"] for mistake in evidence]
        cited = list(dict.fromkeys(cited))
        key = _add_session(env, connection, question or f"a question about {topic}", topic, evidence, cited)
        changes = _rate(env, connection, key, topic, feedback) if feedback in (UP, DOWN) else []

    paragraphs = ["\n".join(error_lines(lesson)) for lesson in errors]
    paragraphs += [f"{instruction_line(said)}\n  See {said['addresses'][0]}" for said in instructions]
    if paragraphs:
        place = f"in {with_tilde(scope.name, env.home)}" if scope.name else "in your sessions"
        paragraphs.insert(0, f"You keep saying this {place}:" if instructions else f"This has occurred {place}:")
    if evidence and not (errors and errors[0]["steps"]):
        paragraphs += _kin(topic, evidence[0], shown[1] if shown else [], locate(shown[0].where) if shown else "")
    if not paragraphs:
        paragraphs = [f"Nothing in the graph bears on this question about {topic}. What is the exact error?"]
    elif skill and not errors:
        doubt = ", on little evidence" if skill["confidence"] < _SURE_FROM else ""
        paragraphs.append(f"Your skill in {topic} stands at {skill['mastery_weight']:.2f}{doubt}.")
    used = [(SKILL, topic)] if skill else []
    used += [*((MISTAKE, mistake) for mistake in cited), (SESSION, key)]
    return {
        "topic": topic,
        "answer": "\n\n".join(paragraphs),
        "errors": errors,
        "instructions": instructions,
        "evidence": [
            {
                "id": node_id(MISTAKE, mistake["key"]),
                "concept": mistake["concept"],
                "description": mistake["description"],
                "failure_class": mistake["failure_class"],
            }
            for mistake in evidence
        ],
        "used_node_ids": [node_id(*node) for node in used],
        "feedback": feedback if feedback in (UP, DOWN) else NONE,
        "skills": changes,
    }


def _bearing_on(
    env: Environment, connection: sqlite3.Connection, question: str, chosen: str | None
) -> tuple[Scope, str, list[Trouble], list[list[SaidInstruction]]]:
    """Where an answer was found, its topic, and its errors or instructions. This repository is asked first."""
    anywhere = everywhere(env, connection)
    seen = matching(connection, anywhere, question) if question else []
    topic = _topic(connection, question, chosen, seen[0].concept if seen else "")
    if same := [occurrence for occurrence in seen if occurrence.concept == topic]:
        return anywhere, topic, lessons.troubles_of([one for one in same if one.mistake == same[0].mistake]), []
    named = topic if chosen else topics.named_topic(connection, question)
    for scope in (usual_scope(env, connection), anywhere):
        if not chosen and (standing := instructions_asked(connection, scope, question)):
            return scope, "", [], standing
        if troubles := troubles_asked(connection, scope, question, named):
            return scope, troubles[0].shown.concept, troubles, []
    if not topic:
        raise topics.unknown_topic(connection, "cannot tell what the question is about: name a topic with --topic")
    return anywhere, topic, [], []


def give_feedback(env: Environment, feedback: str) -> FeedbackResult:
    """Rate the last answer, once."""
    if feedback not in (UP, DOWN):
        raise DejavuError(f"feedback is {UP} or {DOWN}, not {feedback!r}")
    with amend(env) as connection:
        last = first_row(connection, "SELECT * FROM sessions WHERE origin = ? ORDER BY time DESC, rowid DESC", CHAT)
        if last is None:
            raise DejavuError("there is no answer to rate yet: ask with `dejavu mentor chat QUESTION`")
        if last["feedback"] not in (NONE, feedback):
            raise DejavuError(f"the last answer is rated {last['feedback']} already")
        changes = _rate(env, connection, last["key"], last["topic"], feedback) if last["feedback"] == NONE else []
    return {"topic": last["topic"], "feedback": feedback, "skills": changes}


def _topic(connection: sqlite3.Connection, question: str, chosen: str | None, of_known_error: str) -> str:
    if chosen is not None:
        return topics.exact_topic(connection, chosen)
    if question:
        return topics.infer_topic(connection, question, of_known_error)
    return str((first_row(connection, "SELECT * FROM learner") or {}).get("current_focus", ""))


def _evidence(connection: sqlite3.Connection, topic: str, question: str, failure_class: str) -> list[Json]:
    """Mistakes on other Concepts whose class occurs on this one: the question's class, if this one has it."""
    asked = topics.stems(question)
    found = rows(connection, _EVIDENCE, topic, "" if failure_class == OTHER else failure_class)
    if not found and question.endswith("?"):  # A question's words only hint at a class.
        found = rows(connection, _EVIDENCE, topic, "")
    found.sort(key=lambda mistake: -len(asked & topics.stems(f"{mistake['description']} {mistake['failure_class']}")))
    return found[:MOST_EVIDENCE]


def _kin(topic: str, mistake: Json, steps: list[str], address: str) -> list[str]:
    kind = CLASSES.get(mistake["failure_class"], CLASSES[OTHER])
    paragraphs = [
        f"One kind of error on {topic} has also occurred on {mistake['concept']}: {mistake['description']}\n"
        f"Both are {mistake['failure_class']} errors: {kind.meaning}."
    ]
    if steps:
        paragraphs.append("\n".join([f"{fix_heading(steps)}:", *(f"  {step}" for step in steps), f"See {address}"]))
    elif address:
        paragraphs.append(f"No fix for it is recorded. See {address}")
    return [*paragraphs, f"The usual fix: {kind.advice}"]


def _add_session(
    env: Environment, connection: sqlite3.Connection, question: str, topic: str, evidence: list[Json], cited: list[str]
) -> str:
    key = f"{CHAT}:{os.urandom(8).hex()}"
    values = (key, CHAT, shorten(one_line(question), _QUESTION_CHARS), store.now(env), topic)
    connection.execute("INSERT INTO sessions (key, origin, summary, time, topic) VALUES (?, ?, ?, ?, ?)", values)
    concepts = filter(None, dict.fromkeys([topic, *(mistake["concept"] for mistake in evidence)]))
    connection.executemany("INSERT INTO touched (session, concept) VALUES (?, ?)", [(key, name) for name in concepts])
    connection.executemany("INSERT INTO cited VALUES (?, ?)", [(key, mistake) for mistake in cited])
    return key


def _rate(
    env: Environment, connection: sqlite3.Connection, session: str, topic: str, feedback: str
) -> list[SkillChange]:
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
