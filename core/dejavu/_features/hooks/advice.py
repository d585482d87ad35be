"""Which of a repository's lessons an agent is given unasked."""

from __future__ import annotations

import re
import sqlite3

from dejavu._base.environment import Environment
from dejavu._base.times import local_day, to_epoch
from dejavu._facts.failures.signature import telling_words
from dejavu._facts.rows import RULE
from dejavu._features.hooks.results import KnownFix
from dejavu._features.mentor.instructions import instruction, standing_instructions
from dejavu._features.mentor.lessons import Trouble, lessons_among, occurrences_in
from dejavu._features.mentor.references import References
from dejavu._features.mentor.scope import Scope

_RULES = 3
_RECENT_SECONDS = 30 * 86_400


def advice_in(
    env: Environment, connection: sqlite3.Connection, scope: Scope, last_active: str
) -> tuple[list[KnownFix], list[tuple[str, str]]]:
    """The fixes, and the user's rules. A habit such as "open a draft pull request" is none: an agent would do it."""
    references = References(env)
    fixes = [_fix(lesson, references, last_active) for lesson in lessons_among(occurrences_in(connection, scope))]
    rules = [
        (instruction(repeats, scope, lambda _: "")["text"], local_day(repeats[0].time))
        for repeats in standing_instructions(connection, scope)
        if any(said.firmness >= RULE for said in repeats)
    ]
    return fixes, rules[:_RULES]


def _fix(lesson: Trouble, references: References, last_active: str) -> KnownFix:
    signatures = list(dict.fromkeys(seen.signature for seen in lesson.found))
    age = (to_epoch(last_active) or 0) - (to_epoch(lesson.found[0].time) or 0)
    return {
        "error": lesson.shown.description,
        "signatures": signatures,
        "clues": list(dict.fromkeys(map(_clue, signatures))),
        "command": lesson.shown.command,
        "steps": lesson.steps,
        "times": len(lesson.found),
        "address": references.address(lesson.shown.where),
        "is_recent": age < _RECENT_SECONDS,
    }


def _clue(signature: str) -> str:
    """A signature joins some words that the output does not, and calls any status code `http`."""
    return max(re.findall(r"[^\W_]+", " ".join(telling_words(signature)).replace("http_", "")), key=len, default="")
