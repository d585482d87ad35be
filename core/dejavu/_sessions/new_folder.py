"""Where a session's work goes on once its folder is gone, or another has taken its path."""

from __future__ import annotations

import os
from collections.abc import Iterator

from dejavu._base.disk import subfolders
from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._base.paths import is_local
from dejavu._base.projects import repository_for, roots_of
from dejavu._base.sightings import Sightings, displaced, gone_above, is_sighting_of

#: Beside a folder in `/tmp` there can be thousands.
_MOST_NEIGHBOURS = 500


def working_folder(env: Environment, session: Session) -> str:
    """The session's folder; if that is gone, the one that it became, or its repository. Else still its own."""
    folder = session.cwd
    if not is_local(folder):
        return folder
    if moved := _moved_aside(env, session):
        return moved
    if os.path.isdir(folder):
        return folder
    for candidate in _candidates(env, session):
        from dejavu._base.belonging import Project

        project = Project(env, candidate)
        if project.holds(session):
            renamed = project.renamed(folder)
            return renamed if os.path.isdir(renamed) else project.tree
    return folder


def warn_if_reused(env: Environment, session: Session, folder: str) -> None:
    """For the folder in which the session is about to go on. A new clone looks the same, so nothing is refused."""
    from dejavu._base.belonging import Project

    if folder == session.cwd and is_local(folder) and os.path.isdir(folder):
        project = Project(env, folder)
        if project.is_repository and not project.holds(session):
            env.warn(f"the repository in {project.top} is not known to be the one that this session worked in")


def _moved_aside(env: Environment, session: Session) -> str:
    """Where its folder is now, if that was renamed and another project has taken its path; else ""."""
    for former, seen in displaced(env, session.cwd):
        from dejavu._base.belonging import Project
        from dejavu._base.tenure import remotes_of

        found = next((it for it in _places_near(env, former, former) if is_sighting_of(seen, it)), "")
        if not found or not remotes_of(found).isdisjoint(remotes_of(former)):  # A new clone takes the work over.
            continue
        if not Project(env, former).holds_at(session, former) and Project(env, found).holds_at(session, found):
            renamed = found + session.cwd[len(former) :]
            return renamed if os.path.isdir(renamed) else found
    return ""


def _candidates(env: Environment, session: Session) -> Iterator[str]:
    folder = session.cwd
    if repository := repository_for(folder, session.repository, env.home):
        yield from filter(os.path.isdir, (roots_of(folder)[0], repository))
    for path in filter(None, (folder, session.repository)):
        yield from _under_new_names(env, path)


def _under_new_names(env: Environment, folder: str) -> Iterator[str]:
    gone = gone_above(folder)
    sightings = Sightings(env)
    for former in filter(sightings.has_seen, reversed(gone)):
        if found := sightings.find(former, _places_near(env, former, gone[0])):
            yield found


def _places_near(env: Environment, former: str, renamed: str) -> list[str]:
    """Where the user is, and where a folder would be if it, or one above it, was `renamed` in its place."""
    parent = os.path.dirname(renamed)
    beside = [os.path.join(parent, name) + former[len(renamed) :] for name in subfolders(parent)[:_MOST_NEIGHBOURS]]
    return [*filter(None, roots_of(env.cwd)), env.cwd, *beside]
