"""`doctor`: what dejavu looks for, what it finds and cannot read, and what to do about it."""

from __future__ import annotations

import platform
import sqlite3
from collections import Counter
from importlib.util import find_spec

from dejavu import __version__
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.model import Session, Store
from dejavu._base.results import SkippedStore, omit_empty
from dejavu._base.text.amounts import plural
from dejavu._features.archive.automatic import automatic_status
from dejavu._features.memory.store import VECTORS as NOTE_VECTORS
from dejavu._features.mentor.store import WHOLE_GRAPH
from dejavu._features.setup import skill as _skill
from dejavu._features.setup.results import DoctorReport, SkillState, StoreHealth, StoreProblem
from dejavu._index import maintenance
from dejavu._index.query import query_index
from dejavu._index.session_vectors import STORE as SESSION_VECTORS
from dejavu._index.stores import existing_stores
from dejavu._sessions.marks import read_marks
from dejavu._sessions.resume import configured_flags
from dejavu._sources import SOURCES
from dejavu._sources.discovery import places
from dejavu._sources.unread import unread_stores

#: The first package that each extra brings.
_EXTRAS = {"mcp": "mcp", "semantic": "onnxruntime"}
_LONG_ENOUGH_DAYS = 365
_REMEDIES = (
    (("permission denied", "not permitted"), "Let your user read it; on macOS the terminal may need Full Disk Access."),
    (("locked", "busy"), "Try again when the agent is idle."),
    (("is absent", "no such file"), "Mount or sync it again, or take it out of the config."),
    (("not a database", "malformed"), "It is damaged. See whether the agent opens it, or restore it from a backup."),
)
_UNKNOWN_LAYOUT = "If the agent can open it, the format may be new: update dejavu, and report it if that does not help."
_SKIPPED_RECORDS = "None is needed: the rest of the session is read. An agent's crash can leave such a record."


def examine(env: Environment, sources: list[str], use_index: bool = True) -> DoctorReport:
    """It refreshes the index and writes nothing else. Whatever is broken becomes part of the report."""
    found: list[Store] = []
    looked_at: list[Store] = []
    sessions: list[Session] = []
    skipped: list[SkippedStore] = []

    try:
        looked_at = places(env, sources)
        found = existing_stores(env, sources)
        sessions, refreshed = query_index(
            env, sources, lambda view: list(view.all()), use_index=use_index, needs_store=False
        )
        skipped = refreshed.skipped
    except DejavuError as error:
        env.warn(str(error))
    stores = _stores(sources, looked_at, found, sessions, skipped)
    present_sources = [name for name in sources if any(store.source == name for store in found)]
    skills: list[SkillState] = [
        {"source": name, "path": path, "state": _skill.state_of(path)}
        for name, path in _skill.skill_paths(env).items()
        if name in sources
    ]
    automatic = automatic_status(env, sources)
    unread = unread_stores(env) if len(sources) == len(SOURCES) else []
    problems = _own_problems(env)
    return {
        "version": __version__,
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
        "extras": [extra for extra, package in _EXTRAS.items() if find_spec(package)],
        "config": env.config_path,
        "data": env.data_folder,
        "index": maintenance.status(env),
        "autoArchive": automatic,
        "stores": stores,
        "unread": [{"agent": agent, "path": path} for agent, path in unread],
        "skills": skills,
        "problems": problems,
        "advice": _cleanup_advice(found, automatic["enabled"]) + _advice(present_sources, skills),
        "ok": not problems and all("harmless" in problem for store in stores for problem in store["problems"]),
    }


def _stores(
    sources: list[str], looked_at: list[Store], found: list[Store], sessions: list[Session], skipped: list[SkippedStore]
) -> list[StoreHealth]:
    existing = {(store.source, store.path) for store in found}
    stores = {(store.source, store.path): store for store in (*looked_at, *found)}
    counts = Counter((session.source, session.store.path, session.subagent) for session in sessions if session.messages)
    entries: dict[tuple[str, str], StoreHealth] = {
        key: {
            "source": store.source,
            "path": store.path,
            "exists": key in existing,
            "home": store.home,
            "kind": store.status,
            "sessions": counts[*key, False],
            "subagents": counts[*key, True],
            "problems": [],
        }
        for key, store in sorted(stores.items(), key=lambda item: sources.index(item[1].source))
    }
    for problem in skipped:
        own = [key for key in entries if key[0] == problem["source"] and key in existing]
        owner = max(own, key=lambda key: (key[1] in problem["path"], len(key[1])), default=None)
        if owner:
            entry: StoreProblem = {
                "path": problem["path"],
                "error": problem["error"],
                "remedy": _remedy(problem["error"]),
            }
            entries[owner]["problems"].append(entry)
    for session in sessions:
        if session.broken and not session.problem:
            error = f"{plural(session.broken, 'unreadable record')} skipped"
            entry = {"path": session.locator, "error": error, "remedy": _SKIPPED_RECORDS, "harmless": True}
            entries[session.source, session.store.path]["problems"].append(entry)
    return [omit_empty(store, "home", "kind") for store in entries.values()]


def _remedy(error: str) -> str:
    known = (remedy for signs, remedy in _REMEDIES if any(sign in error.lower() for sign in signs))
    return next(known, _UNKNOWN_LAYOUT)


def _own_problems(env: Environment) -> list[str]:
    """With the config, the index or our stores: the warnings that other commands would give."""
    for source in SOURCES:
        configured_flags(env, source)
    for check in (read_marks, WHOLE_GRAPH.check, NOTE_VECTORS.check, SESSION_VECTORS.check):
        try:
            check(env)
        except DejavuError as error:
            env.warn(str(error))
    problems = list(env.warnings)
    env.warnings[:] = []
    return [text for text in problems if not any(text != other and text in other for other in problems)]


def _cleanup_advice(found: list[Store], is_archiving: bool) -> list[str]:
    """For each store whose sessions are deleted without a copy."""
    advice = []
    for store in found:
        source = SOURCES[store.source]
        if source.cleans_up and not store.status:
            rule = source.retention(store)
            if rule.days < _LONG_ENOUGH_DAYS and (rule.is_chosen or not is_archiving):
                which = f"transcripts that have been idle for {rule.days:g} days" if rule.days else "old transcripts"
                remedies = f"{rule.remedy}, or copy them with `dejavu archive save`"
                advice.append(f"{source.title} deletes {which}. To keep them, {remedies}.")
    return advice


def _advice(sources: list[str], skills: list[SkillState]) -> list[str]:
    advice = []
    if not sources:
        advice.append(
            "No history was found. If an agent keeps it elsewhere, set that agent's own variable for dejavu too."
        )
    for state, words in ((_skill.ABSENT, "is not installed"), (_skill.OUTDATED, "is out of date")):
        if agents := [SOURCES[skill["source"]].title for skill in skills if skill["state"] == state]:
            advice.append(f"The skill {words} for {', '.join(agents)}: `dejavu skill install` sees to that.")
    return advice
