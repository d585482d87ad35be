"""`commands`: what agents ran in a shell."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.errors import at_least
from dejavu._base.model import Session
from dejavu._base.paths import name_of
from dejavu._base.text.inert import one_line
from dejavu._base.text.matching import contains, fold
from dejavu._base.text.units import centred
from dejavu._facts.files.effects import Effect
from dejavu._facts.queries import Facts, query_facts
from dejavu._facts.rows import CommandRow
from dejavu._features.recover.changed import rows_near
from dejavu._features.recover.results import Commands, RanCommand
from dejavu._features.recover.target import Kinship, Target
from dejavu._index.blocks import COMMANDS
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._sources.discovery import project_of

LIMIT = 30
#: A long command is shown around the first of these.
_DISCARDING_WORDS = ("rm -", " rm ", "git checkout", "git restore", "git reset", "git clean", "stash drop", "branch -D")


def list_commands(
    env: Environment,
    terms: Iterable[str],
    filters: Filters,
    *,
    discarding: bool = False,
    file: str | None = None,
    limit: int | None = LIMIT,
) -> Commands:
    """Those that hold every term. With `file`, those that deleted, moved, reverted or rewrote it, or a folder of it."""
    at_least(1, limit=limit)
    words = [term for term in terms if term.strip()]
    target = None if file is None else Target(env, file)

    def admitted(view: IndexView) -> list[Session]:
        sessions = view.sessions(_rows_within_reach(view, target)).values() if target else view.all()
        return [it for it in sessions if it.messages and filters.admits(it) and not filters.ended_before(it)]

    def is_wanted(session: Session, row: CommandRow) -> bool:
        if (discarding and not row["discards"]) or not filters.covers(row["time"]):
            return False
        return all(contains(row["text"], word) for word in words) and (not target or _reaches(session, row, target))

    def question(facts: Facts) -> Commands:
        runs: dict[str, dict[int, tuple[Session, CommandRow]]] = {}
        # Of a call that several sessions hold, the first wins: the original, or the subagent that made it.
        for session in sorted(
            facts.sessions, key=lambda it: (bool(it.origin), not it.subagent, it.started, it.updated)
        ):
            for row in facts.of(session).rows["commands"]:
                if is_wanted(session, row):
                    runs.setdefault(row["text"], {}).setdefault(row["key"], (session, row))
        latest = [(max(reversed(own.values()), key=_time), len(own)) for own in runs.values()]
        latest.sort(key=lambda entry: (_time(entry[0]), entry[0][1]["position"]), reverse=True)
        return {
            "commands": [_listed(env, *run, times) for run, times in latest[:limit]],
            "total": len(latest),
            "skippedStores": [*refreshed.skipped, *facts.skipped],
        }

    sessions, refreshed = query_index(env, filters.sources, admitted, use_index=filters.use_index)
    return query_facts(env, sessions, question, use_index=filters.use_index, redact=env.redactor.is_on)


def command_line(ran: RanCommand, terms: list[str], most_chars: int) -> str:
    """On one line, and cut around a term, or else around what discards."""
    line = one_line(ran["command"].replace("\\\n", " ").replace("\n", " ⏎ "))
    return centred(line, terms or (_DISCARDING_WORDS if ran["discards"] else ()), most_chars)[0]


def is_cut(ran: RanCommand) -> bool:
    """The facts keep only the start of a very long one. Masking changes its length, so only the ending tells."""
    return ran["command"].endswith("…")


def _rows_within_reach(view: IndexView, target: Target) -> set[int]:
    """The sessions near a file, and those with a call that names it, or the top of its project."""
    top = target.top or posixpath.dirname(target.path)
    names = {fold(target.name or "/"), fold("/" + name_of(top))}
    return {*rows_near(view, target), *(row for _, row, _ in view.scan(COMMANDS, sorted(names)))}


def _time(run: tuple[Session, CommandRow]) -> str:
    return run[1]["time"] or run[0].last_active


def _reaches(session: Session, row: CommandRow, target: Target) -> bool:
    """In the file's own place, or in the same place of the session's worktree or clone."""
    if not row["reaches"]:
        return False
    twin = posixpath.join(session.cwd.replace("\\", "/"), target.relative)
    paths = [*target.spellings, *([twin] if target.relative and target.kinship(session, twin) >= Kinship.GONE else [])]
    return any(
        Effect("delete", pattern).covers(path) or pattern.startswith(path + "/")
        for pattern in row["reaches"].split("\n")
        for path in paths
    )


def _listed(env: Environment, session: Session, row: CommandRow, times: int) -> RanCommand:
    return {
        "command": row["text"],
        "times": times,
        "lastRun": _time((session, row)),
        "failed": bool(row["failed"]),
        "discards": bool(row["discards"]),
        "address": session.name_at(row["event"]),
        "source": session.source,
        "project": project_of(session, env.home),
    }
