"""Which of the learned sessions a question is about."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Iterable

from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.projects import project_at, repository_of
from dejavu._features.mentor.store import storable

_WORK_IN_FOLDER = """SELECT key, locator, max(time) FROM readings JOIN (
    SELECT key, time FROM sessions WHERE folder = ?1 UNION ALL SELECT session, time FROM sayings WHERE folder = ?1
) USING (key) GROUP BY key"""


class Scope:
    """Folders that sessions ran in, each with its project: its repository where that is known, else itself."""

    def __init__(self, projects: dict[str, str], name: str = "") -> None:
        self.projects = projects
        #: The repository, or the text that the user gave; "" for every project.
        self.name = name
        #: The keys of the sessions that ran in these folders, but in another repository.
        self.strangers: list[str] = []
        #: False if the graph counts another project's sessions with this one, and so may lend it their fixes.
        self.trusts_shared_fixes = True
        self.sources: list[str] | None = None
        #: UTC timestamp prefixes, both inclusive.
        self.since = ""
        self.until = ""

    def projects_of(self, folders: Iterable[str]) -> list[str]:
        """The most frequent first."""
        return [project for project, _ in Counter(self.projects[folder] for folder in folders).most_common() if project]

    def condition(self, time: str) -> tuple[str, list[str]]:
        """SQL for rows that have a `folder`, a `session` and a `source`, and its parameters. `time` is a column."""
        sql = f"folder IN ({', '.join('?' * len(self.projects))}) AND {time} >= ? AND substr({time}, 1, ?) <= ?"
        values = [*self.projects, self.since, str(len(self.until)), self.until]
        if self.sources is not None:
            sql += f" AND source IN ({', '.join('?' * len(self.sources))})"
            values += self.sources
        if self.strangers:
            sql += f" AND session NOT IN ({', '.join('?' * len(self.strangers))})"
            values += self.strangers
        return sql, values


def everywhere(env: Environment, connection: sqlite3.Connection) -> Scope:
    folders = connection.execute("SELECT folder, repository FROM folders").fetchall()
    return Scope({folder: project_at(folder, repository, env.home) for folder, repository in folders})


def repository_at(
    env: Environment, connection: sqlite3.Connection, folder: str, among: Iterable[str] | None = None
) -> Scope:
    """The repository that holds the folder, with its worktrees. Outside any repository, that folder alone.

    Each known folder is looked at on disk, unless `among` narrows them down.
    """
    project = Project(env, folder)
    scope = Scope({}, project.top)
    repositories = dict(connection.execute("SELECT folder, repository FROM folders"))
    for known in repositories if among is None else among:
        # A name with bad bytes is not stored as it is.
        place = project.top if known == storable(project.top) else known
        if project.holds_folder(place, repositories[known]):
            scope.projects[known] = storable(project.top)
            for key, locator, ended in connection.execute(_WORK_IN_FOLDER, (known,)):
                if not project.holds_work(place, repositories[known], ended, locator):
                    scope.strangers.append(key)
    own = {repositories[known] or known for known in scope.projects}
    others = {repository or known for known, repository in repositories.items() if known not in scope.projects}
    scope.trusts_shared_fixes = not scope.strangers and own.isdisjoint(others)
    return scope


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
