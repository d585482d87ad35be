"""What a project's user has made a rule, or asks for again and again."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from typing import NamedTuple

from dejavu._facts.rows import LASTING, RULE
from dejavu._features.mentor.references import EventReference, Locate
from dejavu._features.mentor.results import Instruction
from dejavu._features.mentor.scope import Scope

_ADDRESSES = 5
_OTHER_WORDINGS = 3
#: What is not worded as a rule is a habit from this many sessions.
_HABIT_SESSIONS = 3
_CHOSEN = re.compile(r"^(?:from now on,? )?(?:always |only |we )?use ([\w-]+)")
_REJECTED = re.compile(r"(?:instead of|rather than|, not|(?:never|not|n't) use|stop using) ([\w-]+)")
_SAYINGS = """SELECT theme, text, firmness, time, original, folder,
    session, position, '', event, source, store, locator, stamp, rules
    FROM sayings JOIN readings ON key = session WHERE theme != 0 AND {} ORDER BY time DESC, session, position DESC"""


class SaidInstruction(NamedTuple):
    theme: int
    text: str
    firmness: int
    time: str
    original: str
    folder: str
    where: EventReference


def standing_instructions(connection: sqlite3.Connection, scope: Scope) -> list[list[SaidInstruction]]:
    """Each with the times that it was said, the latest first. The most repeated come first."""
    condition, values = scope.condition("time")
    themes: dict[int, dict[str, SaidInstruction]] = {}
    for row in connection.execute(_SAYINGS.format(condition), values):
        said = SaidInstruction._make((*row[:6], EventReference._make(row[6:])))
        themes.setdefault(said.theme, {}).setdefault(said.original, said)
    standing = [repeats for theme in themes.values() if _is_standing(repeats := list(theme.values()))]
    standing = _not_replaced(standing)
    return sorted(standing, key=lambda repeats: (len(repeats), _sessions(repeats), repeats[0].time), reverse=True)


def _not_replaced(standing: list[list[SaidInstruction]]) -> list[list[SaidInstruction]]:
    """A later "use bun instead of pnpm" replaces "always use pnpm"."""
    last_rejected: dict[str, str] = {}
    for latest, *_ in standing:
        for name in _REJECTED.findall(latest.text.casefold()):
            last_rejected[name] = max(latest.time, last_rejected.get(name, ""))

    def is_replaced(said: SaidInstruction) -> bool:
        chosen = _CHOSEN.match(said.text.casefold())
        return chosen is not None and last_rejected.get(chosen[1], "") > said.time

    return [repeats for repeats in standing if not is_replaced(repeats[0])]


def _is_standing(repeats: list[SaidInstruction]) -> bool:
    """Within one session a request is often repeated only because the task is not done yet."""
    firmest = max(said.firmness for said in repeats)
    return firmest == LASTING or _sessions(repeats) >= (2 if firmest == RULE else _HABIT_SESSIONS)


def _sessions(repeats: list[SaidInstruction]) -> int:
    return len({said.where.session for said in repeats})


def instruction(repeats: list[SaidInstruction], scope: Scope, locate: Locate) -> Instruction:
    uses = Counter(said.text.casefold() for said in repeats)
    ranked = sorted(repeats, key=lambda said: (said.firmness, uses[said.text.casefold()]), reverse=True)
    wordings = list({said.text.casefold(): said.text for said in ranked}.values())
    latest = repeats[:_ADDRESSES]
    return {
        "text": wordings[0],
        "also": wordings[1 : 1 + _OTHER_WORDINGS],
        "times": len(repeats),
        "sessions": _sessions(repeats),
        "addresses": [locate(said.where) for said in latest],
        "dates": [said.time[:10] for said in latest],
        "projects": scope.projects_of(said.folder for said in repeats),
    }
