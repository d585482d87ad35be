"""An invented history, to try the mentor without one's own."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._facts.failures.classes import SHARED_STATE
from dejavu._features.mentor import store
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.graph import counts
from dejavu._features.mentor.results import GraphSize
from dejavu._features.mentor.store import IN_PROGRESS, MASTERED

_DEFAULTS = "mutable default arguments"
_ASYNC = "async error handling"
_PYTHON_2 = "python 2 print statement"
#: Concept, weight, confidence, status, and days since practice.
_SKILLS = (
    ("recursion", 0.90, 0.85, MASTERED, 7),
    (_DEFAULTS, 0.30, 0.40, IN_PROGRESS, 7),
    (_ASYNC, 0.45, 0.50, IN_PROGRESS, 1),
    (_PYTHON_2, 0.60, 0.70, MASTERED, 187),
)
#: Name, days ago, outcome, Concept, summary, and the name and description of its Mistake.
_SESSIONS = (
    ("A", 7, "struggled", _DEFAULTS, "Why does this function remember its last call?",
     "M1", "a default list kept its items between calls"),
    ("B", 1, "mixed", _ASYNC, "Gathering results and errors from parallel tasks",
     "M2", "parallel tasks changed one list"),
)  # fmt: skip


def seed(env: Environment, force: bool = False) -> GraphSize:
    with GRAPH.write(env) as connection:
        if not force and store.has_session_from(connection, store.HISTORY, store.SUBAGENT):
            raise DejavuError(
                "the graph was learned from your history, and the demo would replace it. Pass --force to do that: "
                "your feedback is lost, and so is whatever came from transcripts that no longer exist"
            )
        store.wipe(connection)
        store.add_learner(env, connection, _ASYNC, days_ago=30)
        for name in (*(skill[0] for skill in _SKILLS), "shared mutable state"):
            connection.execute("INSERT INTO concepts (name, deprecated) VALUES (?, ?)", (name, name == _PYTHON_2))
        connection.executemany(
            "INSERT INTO skills (concept, mastery_weight, confidence, status, last_practised) VALUES (?, ?, ?, ?, ?)",
            [(*skill[:-1], store.now(env, skill[-1])) for skill in _SKILLS],
        )
        for name, days, outcome, concept, summary, mistake, description in _SESSIONS:
            session = f"demo:{name}"
            time = store.now(env, days)
            connection.execute(
                "INSERT INTO sessions (key, origin, summary, time, outcome, topic) VALUES (?, ?, ?, ?, ?, ?)",
                (session, store.DEMO, summary, time, outcome, concept),
            )
            connection.execute("INSERT INTO touched (session, concept) VALUES (?, ?)", (session, concept))
            connection.execute(
                """INSERT INTO mistakes (key, concept, signature, description, failure_class, first_session, last_seen)
                VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6)""",
                (mistake, concept, description, SHARED_STATE, session, time),
            )
            connection.execute(
                """INSERT INTO occurrences (session, mistake, time, description, failure_class, original)
                VALUES (?1, ?2, ?3, ?4, ?5, ?2)""",
                (session, mistake, time, description, SHARED_STATE),
            )
        return counts(connection)
