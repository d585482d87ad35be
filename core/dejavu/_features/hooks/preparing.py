"""Working out, in the background, what the hooks will say in each repository."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from functools import cache

from dejavu._base.belonging import Project
from dejavu._base.disk import names_in
from dejavu._base.environment import Environment
from dejavu._base.files import remove_if_present, write_private
from dejavu._base.model import Session
from dejavu._base.projects import is_stand_in, project_at, repository_for, workspace_at
from dejavu._base.text.digest import digest
from dejavu._features.hooks import prepared
from dejavu._features.hooks.advice import advice_in
from dejavu._features.hooks.past_sessions import latest_sessions
from dejavu._features.hooks.results import RepositoryNotes
from dejavu._features.mentor.access import GRAPH
from dejavu._features.mentor.scope import repository_at
from dejavu._features.mentor.store import RULES
from dejavu._index.query import query_index
from dejavu._sources import SOURCES

#: A file's time can lag behind the clock by a tick.
_TICK_SECONDS = 0.02
#: An older session is seldom resumed.
_WATCHED_SESSIONS = 20
#: A scrub deletes every file. If this one goes meanwhile, what was read may hold the scrubbed text.
_WITNESS = "witness"


def prepare(env: Environment) -> None:
    """From the index, and from what the mentor has learned."""
    began = time.time()
    time.sleep(_TICK_SECONDS)
    write_private(witness := os.path.join(env.hook_notes_folder, _WITNESS), b"")
    sessions, _ = query_index(env, list(SOURCES), lambda view: list(view.all()), needs_store=False)
    sessions.sort(key=lambda session: session.last_active, reverse=True)
    names = {_WITNESS, prepared.LAST_PREPARATION, *_prepare_repositories(env, sessions)}
    for name in set(names_in(env.hook_notes_folder, "")).difference(names, names_in(env.hook_notes_folder, ".tmp")):
        remove_if_present(os.path.join(env.hook_notes_folder, name))
    watched = _folders_above(_latest_files(sessions))
    prepared.save(
        env, prepared.LAST_PREPARATION, {"conditions": prepared.conditions(env), "time": began, "watched": watched}
    )
    if not os.path.exists(witness):
        prepared.drop(env)


def _prepare_repositories(env: Environment, everything: list[Session]) -> set[str]:
    """Only those in which something changed. Returns the names of all their files."""
    with GRAPH.read(env) as connection:
        learned = dict(connection.execute("SELECT folder, repository FROM folders"))
        forgotten = repr(connection.execute("SELECT * FROM forgotten").fetchall())
        readings = dict(connection.execute("SELECT locator, stamp FROM readings"))

    @cache
    def top_of(folder: str, repository: str) -> str:
        project = project_at(folder, repository_for(folder, repository, env.home), env.home)
        return folder if is_stand_in(project) else project

    groups: dict[str, tuple[list[Session], list[str]]] = {}
    for session in everything:
        groups.setdefault(top_of(session.cwd, session.repository), ([], []))[0].append(session)
    for folder, repository in learned.items():
        groups.setdefault(top_of(folder, repository), ([], []))[1].append(folder)
    # A workspace that is gone may be any repository's, which only its name tells.
    strays = [group for top, group in groups.items() if workspace_at(top) and not os.path.isdir(top)]
    names = set()
    for top, (sessions, folders) in groups.items():
        if not top or "\0" in top or (name := prepared.name_for(top)) in names:
            continue
        names.add(name)
        project = Project(env, top)
        if project.is_repository:
            sessions = sessions + [session for others, _ in strays for session in others]
            folders = folders + [folder for _, others in strays for folder in others]
        stamps = (f"{one.locator} {one.stamp} {readings.get(one.locator)}" for one in sessions)
        basis = digest(str(RULES), str(project.since), forgotten, *folders, *stamps)
        known = prepared.notes_of(env, top)
        if not known or known["basis"] != basis:
            prepared.save(env, name, _notes(env, project, sessions, folders, basis))
    return names


def _notes(
    env: Environment, project: Project, candidates: list[Session], folders: list[str], basis: str
) -> RepositoryNotes:
    sessions = sorted(filter(project.holds, candidates), key=lambda session: session.last_active, reverse=True)
    with GRAPH.read(env) as connection:
        scope = repository_at(env, connection, project.top, among=folders)
        fixes, rules = advice_in(env, connection, scope, sessions[0].last_active if sessions else "")
    recent = [session for session in sessions if not session.subagent][:_WATCHED_SESSIONS]
    transcripts = [session.locator for session in recent if os.path.isfile(session.locator)]
    return {
        "conditions": prepared.conditions(env),
        "basis": basis,
        "since": project.since,
        "watched": transcripts + _folders_above(_latest_files(recent)) + _databases(recent),
        "sessions": latest_sessions(env, project, sessions),
        "fixes": fixes,
        "rules": rules,
    }


def _latest_files(newest_first: Iterable[Session]) -> list[Session]:
    """Of each store, the latest session that is a file."""
    latest: dict[str, Session] = {}
    for session in newest_first:
        if not (session.subagent or session.store.status):
            latest.setdefault(session.store.path, session)
    return [session for session in latest.values() if os.path.isfile(session.locator)]


def _folders_above(sessions: list[Session]) -> list[str]:
    """Up to the store's own."""
    folders = []
    for session in sessions:
        folder = os.path.dirname(session.locator)
        while folder.startswith(session.store.path) and folder not in folders:
            folders.append(folder)
            folder = os.path.dirname(folder)
    return folders


def _databases(sessions: list[Session]) -> list[str]:
    stores = {session.store.path for session in sessions if not session.store.status}
    return sorted(path for store in stores for path in (store, store + "-wal") if os.path.isfile(path))
