"""Recognising a folder that was renamed before dejavu ever saw it, by what sessions left in it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import is_local, is_within
from dejavu._base.sightings import Sightings, gone_above
from dejavu._base.tenure import commits_made_in
from dejavu._base.times import to_epoch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._facts.queries import Facts, SessionFacts

#: Their facts are read while the user waits.
_MOST_SESSIONS = 20
#: A file changes this soon after the call that edits it. One such file could be chance.
_EDIT_SECONDS = 3
_LEAST_FILES = 2
_LEAST_HASH_CHARS = 7


def learn_former_name(env: Environment, project: Project, sessions: Iterable[Session], use_index: bool = True) -> bool:
    """Notes it, if one of the sessions' folders is shown to have become the project's. Says whether one was."""
    sightings = Sightings(env)
    sessions = sorted((it for it in sessions if not it.subagent), key=lambda it: it.last_active, reverse=True)
    formers = {folder: former_top(project.top, folder) for folder in {session.cwd for session in sessions}}
    # One that was seen and is not recognised is another folder.
    suspects = [it for it in sessions if formers[it.cwd] and not sightings.has_seen(formers[it.cwd])][:_MOST_SESSIONS]
    if not suspects:
        return False
    from dejavu._facts.queries import query_facts

    commits = commits_made_in(project.top)

    def question(facts: Facts) -> set[str]:
        files: dict[str, set[str]] = {}
        proven = set()
        for session in facts.sessions:
            former = formers[session.cwd]
            files.setdefault(former, set()).update(_files_left(facts.of(session), former, project.top))
            if len(files[former]) >= _LEAST_FILES or _committed(facts.of(session), former, commits):
                proven.add(former)
        return proven

    found = query_facts(env, suspects, question, use_index=use_index)
    for former in found:
        sightings.note(project.top, known_as=former)
    return bool(found)


def former_top(top: str, folder: str) -> str:
    """What the top would have been called: a folder beside it, or one of its name. "" if there is none."""
    parent, name = os.path.split(top)
    if not (is_local(folder) and (is_within(folder, parent) or name in folder.split(os.sep))):
        return ""
    for former in gone_above(folder):
        is_near = os.path.dirname(former) == parent or os.path.basename(former) == name
        if is_near and not is_within(former, top) and os.path.isdir(top + folder[len(former) :]):
            return former
    return ""


def _committed(facts: SessionFacts, former: str, commits: list[str]) -> bool:
    hashes = tuple(
        row["hash"]
        for row in facts.rows["commits"]
        if len(row["hash"]) >= _LEAST_HASH_CHARS and is_within(row["folder"], former)
    )
    return any(commit.startswith(hashes) for commit in commits)


def _files_left(facts: SessionFacts, former: str, top: str) -> set[str]:
    """Those that have not changed since the session edited them. Copying or moving a file changes it."""
    found = set()
    for edit in facts.rows["edits"]:
        if is_within(edit["path"], former) and (time := to_epoch(edit["time"])):
            try:
                info = os.lstat(path := top + edit["path"][len(former) :])
            except (OSError, ValueError):
                continue
            if abs(max(info.st_ctime, info.st_mtime) - time) <= _EDIT_SECONDS:
                found.add(path)
    return found
