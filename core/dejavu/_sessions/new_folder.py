"""Where a session's work goes on once its folder is gone."""

from __future__ import annotations

import os
from collections.abc import Iterator

from dejavu._base.disk import subfolders
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import is_local
from dejavu._base.projects import repository_for, roots_of

#: Beside a folder in `/tmp` there can be thousands.
_MOST_NEIGHBOURS = 500


def working_folder(env: Environment, session: Session) -> str:
    """The session's folder; if that is gone, the one that it became, or its repository. Else still its own."""
    folder = session.cwd
    if not is_local(folder) or os.path.isdir(folder):
        return folder
    for candidate in _candidates(env, session):
        from dejavu._base.belonging import Project

        project = Project(env, candidate)
        if project.holds(session):
            renamed = project.renamed(folder)
            return renamed if os.path.isdir(renamed) else project.tree
    return folder


def _candidates(env: Environment, session: Session) -> Iterator[str]:
    folder = session.cwd
    if repository := repository_for(folder, session.repository, env.home):
        yield from filter(os.path.isdir, (roots_of(folder)[0], repository))
    for path in filter(None, (folder, session.repository)):
        yield from _under_new_names(env, path)


def _under_new_names(env: Environment, folder: str) -> Iterator[str]:
    """It is looked for beside where it was, and where the user is."""
    if not os.path.isdir(env.state_folder):
        return
    from dejavu._base.sightings import Sightings, gone_above

    gone = gone_above(folder)
    sightings = Sightings(env)
    for former in filter(sightings.has_seen, reversed(gone)):
        parent = os.path.dirname(gone[0])
        beside = [os.path.join(parent, name) + former[len(gone[0]) :] for name in subfolders(parent)[:_MOST_NEIGHBOURS]]
        if found := sightings.find(former, [*filter(None, roots_of(env.cwd)), env.cwd, *beside]):
            yield found
