"""Which of the learned sessions a question is about. Excluded projects are never among them."""

from __future__ import annotations

import os
import sqlite3

from dejavu._base.environment import Environment
from dejavu._base.model import Session, Store
from dejavu._base.paths import is_within, system_key
from dejavu._base.projects import repository_of
from dejavu._features.mentor.store import storable


class Scope:
    """Folders that sessions ran in, each with its project: its repository where that is known, else itself."""

    def __init__(self, projects: dict[str, str], name: str = "") -> None:
        self.projects = projects
        #: The repository, or the text that the user gave; "" for every project.
        self.name = name
        self.sources: list[str] | None = None
        #: UTC timestamp prefixes, both inclusive.
        self.since = ""
        self.until = ""

    def condition(self, time: str) -> tuple[str, list[str]]:
        """SQL for rows that have a `folder` and a `source`, and its parameters. `time` is a column."""
        sql = f"folder IN ({', '.join('?' * len(self.projects))}) AND {time} >= ? AND substr({time}, 1, ?) <= ?"
        values = [*self.projects, self.since, str(len(self.until)), self.until]
        if self.sources is not None:
            sql += f" AND source IN ({', '.join('?' * len(self.sources))})"
            values += self.sources
        return sql, values


def everywhere(env: Environment, connection: sqlite3.Connection) -> Scope:
    folders = connection.execute("SELECT folder, repository FROM folders").fetchall()
    excluded = excluded_folders(env, connection)
    return Scope({folder: repository or folder for folder, repository in folders if folder not in excluded})


def repository_at(env: Environment, connection: sqlite3.Connection, folder: str) -> Scope:
    """The repository that holds the folder, with its worktrees. Outside any repository, that folder alone."""
    places = {storable(path) for path in (os.path.normpath(folder), os.path.realpath(folder))}
    roots = set(filter(None, map(repository_of, places)))
    root_keys = set(map(system_key, roots))
    place_keys = set(map(system_key, places))

    def belongs(known: str, project: str) -> bool:
        if system_key(project) in root_keys or system_key(known) in place_keys:
            return True
        # Its repository was not known when it was learned. A repository within ours is another one.
        return project == known and any(is_within(known, root) and repository_of(known) == root for root in roots)

    projects = {
        known: project for known, project in everywhere(env, connection).projects.items() if belongs(known, project)
    }
    return Scope(projects, repository_of(folder) or folder)


def matching_project(env: Environment, connection: sqlite3.Connection, typed: str) -> Scope:
    """As `--project` reads it."""
    from dejavu._search.projects import ProjectPattern

    pattern = ProjectPattern(env, typed)
    projects = everywhere(env, connection).projects
    return Scope({folder: project for folder, project in projects.items() if pattern.matches(folder, project)}, typed)


def usual_scope(env: Environment, connection: sqlite3.Connection, project: str = "", anywhere: bool = False) -> Scope:
    """The named project, else this repository; in a folder that is neither a repository nor known, every project."""
    if project:
        return matching_project(env, connection, project)
    here = repository_at(env, connection, env.cwd)
    return everywhere(env, connection) if anywhere or not (here.projects or repository_of(env.cwd)) else here


def excluded_folders(env: Environment, connection: sqlite3.Connection) -> set[str]:
    """What was learned from a project before the user excluded it."""
    setting = env.setting("excludedProjects", vital=True)
    if not setting:
        return set()
    from dejavu._index.excluded import Exclusions, patterns_in

    exclusions = Exclusions(patterns_in(env, setting))
    excluded = set()
    for folder, repository in connection.execute("SELECT folder, repository FROM folders WHERE folder != ''"):
        for path in filter(None, (folder, repository)):
            session = Session(Store("claude", ""), "")
            session.cwd = path
            if exclusions.cover(session):
                excluded.add(folder)
    return excluded
