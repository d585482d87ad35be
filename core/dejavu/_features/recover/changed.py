"""The files that history changed, from the facts."""

from __future__ import annotations

import os

from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import is_local
from dejavu._facts.copies import copies_among
from dejavu._facts.queries import Facts, query_facts
from dejavu._features.recover.results import ChangedFile, ChangedFiles
from dejavu._features.recover.target import Kinship, Target
from dejavu._index.query import query_index
from dejavu._index.view import IndexView
from dejavu._search.filters import Filters
from dejavu._sources import SOURCES
from dejavu._sources.discovery import project_of


def changed_files(env: Environment, filters: Filters) -> ChangedFiles:
    """For a picker: `list_versions` takes each path. Subagents' edits count if the filters admit subagents."""

    def admitted(view: IndexView) -> list[Session]:
        return [it for it in view.all() if it.messages and filters.admits(it) and not filters.ended_before(it)]

    def question(facts: Facts) -> ChangedFiles:
        files: dict[str, ChangedFile] = {}
        copies = copies_among(facts, facts.sessions)
        for session in facts.sessions:
            edits = copies[session.locator].without_copies(facts.of(session).rows["edits"])
            edits = [edit for edit in edits if filters.covers(edit["time"]) and session.cwd]
            project = project_of(session, env.home) if edits else ""
            for path in {edit["path"] for edit in edits}:
                files.setdefault(path, _new_entry(path, project))["sessions"] += 1
            for edit in edits:
                file = files[edit["path"]]
                file["edits"] += 1
                file["lastChanged"] = max(file["lastChanged"], edit["time"] or session.last_active)
        latest_first = sorted(files.values(), key=lambda file: (file["lastChanged"], file["path"]), reverse=True)
        return {"files": latest_first, "skippedStores": [*refreshed.skipped, *facts.skipped]}

    sessions, refreshed = query_index(env, filters.sources, admitted, use_index=filters.use_index, needs_store=False)
    return query_facts(env, sessions, question, use_index=filters.use_index)


def _new_entry(path: str, project: str) -> ChangedFile:
    exists = is_local(path) and os.path.isfile(path)
    return {"path": path, "project": project, "edits": 0, "sessions": 0, "lastChanged": "", "exists": exists}


def rows_near(view: IndexView, target: Target) -> list[int]:
    """The sessions that ran in the file's repository, in a folder above it, or within it."""
    project = Project(view.env, os.path.dirname(target.path))

    def is_near(folder: str) -> bool:
        below = folder.replace("\\", "/").rstrip("/") + "/"
        is_akin = any(path.startswith(below) or below.startswith(path + "/") for path in target.spellings)
        return bool(folder) and (is_akin or project.may_hold(folder))

    return view.rows_by_folder(is_near)


def sessions_editing(env: Environment, target: Target, use_index: bool) -> list[Session]:
    edits = _edits_near(env, target, use_index)
    return list({it.locator: it for it, path in edits if target.kinship(it, path) > Kinship.NAMESAKE}.values())


def files_within(env: Environment, target: Target, use_index: bool) -> list[str]:
    """Those that were edited below the target, which is then a folder. Each path starts there."""
    folders = [spelling + "/" for spelling in target.spellings]
    paths = {path for _, path in _edits_near(env, target, use_index)}
    return sorted({path.removeprefix(folder) for path in paths for folder in folders if path.startswith(folder)})


def _edits_near(env: Environment, target: Target, use_index: bool) -> list[tuple[Session, str]]:
    def near(view: IndexView) -> list[Session]:
        return list(view.sessions(rows_near(view, target)).values())

    def question(facts: Facts) -> list[tuple[Session, str]]:
        return [(session, edit["path"]) for session in facts.sessions for edit in facts.of(session).rows["edits"]]

    sessions, _ = query_index(env, list(SOURCES), near, use_index=use_index, needs_store=False)
    return query_facts(env, sessions, question, use_index=use_index)
