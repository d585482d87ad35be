"""Questions about what recurs, such as "why do my go tests keep failing?", and the lessons that answer them."""

from __future__ import annotations

import re
import sqlite3

from dejavu._facts.failures.classes import COMPILE_ERROR, LINT, MERGE_CONFLICT, MISSING_DEPENDENCY, TEST_FAILURE
from dejavu._features.mentor import lessons, topics
from dejavu._features.mentor.instructions import SaidInstruction, standing_instructions
from dejavu._features.mentor.lessons import Trouble
from dejavu._features.mentor.scope import Scope

_ANSWERS = 5
_ABOUT_INSTRUCTIONS = re.compile(
    r"\b(?:instructions?|rules?|preferences?|repeat(?:ing)? myself|tell(?:ing)?|say(?:ing)?|remind(?:ing)?)\b", re.I
)
_ABOUT_ERRORS = re.compile(r"\b(?:errors?|fail\w*|mistakes?|wrong|break\w*|problems?|stuck|struggl\w+)\b", re.I)
#: Words for a kind of trouble, with the classes of its errors and the words of its commands.
_KINDS = (
    (r"lint\w*", (LINT,), ("lint",)),
    (r"tests?|testing|specs?", (TEST_FAILURE,), ("test", "jest", "spec")),
    (r"builds?|compil\w+", (COMPILE_ERROR,), ("build", "tsc")),
    (r"types?|typing|typecheck", ("type-mismatch",), ("tsc", "typecheck", "mypy")),
    (r"merg\w+|conflicts?|rebas\w+", (MERGE_CONFLICT,), ()),
    (r"dependenc\w+|imports?|install\w*", (MISSING_DEPENDENCY, "version-conflict"), ("install",)),
    (r"permissions?|sandbox", ("permission",), ()),
)
#: They say that a question is about what recurs, and nothing of what that is.
_ASKING = topics.stems(
    "keep most often common usually recurring repeat mistakes problems wrong break stuck struggle failed failures make "
    "agents project repository repo here getting going biggest worst time cost know many much same myself telling "
    "tell saying remind instructions rules preferences"
)


def instructions_asked(connection: sqlite3.Connection, scope: Scope, question: str) -> list[list[SaidInstruction]]:
    if not _ABOUT_INSTRUCTIONS.search(question) or _ABOUT_ERRORS.search(question):
        return []
    standing = standing_instructions(connection, scope)
    asked = topics.stems(question) - _ASKING
    return ([repeats for repeats in standing if asked & topics.stems(repeats[0].text)] or standing)[:_ANSWERS]


def troubles_asked(connection: sqlite3.Connection, scope: Scope, question: str, topic: str) -> list[Trouble]:
    """The costliest errors of the topic and the kind that are asked about. `topic` may be empty."""
    found = [seen for seen in lessons.occurrences_in(connection, scope) if topic in ("", seen.concept)]
    kind = next((kind for kind in _KINDS if re.search(rf"\b(?:{kind[0]})\b", question, re.I)), None)
    asked = topics.stems(question) - _ASKING - topics.stems(topic)
    if kind:
        _, classes, commands = kind
        found = [
            seen for seen in found if seen.failure_class in classes or any(word in seen.command for word in commands)
        ]
    elif asked:
        shared = {seen.row: len(asked & topics.stems(f"{seen.description} {seen.command}")) for seen in found}
        most = max(shared.values(), default=0)
        if most >= (1 if topic else min(2, len(asked))):
            found = [seen for seen in found if shared[seen.row] == most]
        elif not (topic and _ABOUT_ERRORS.search(question)):
            return []
    elif not (topic or _ABOUT_ERRORS.search(question)):
        return []
    return lessons.troubles_of(found)[:_ANSWERS]
