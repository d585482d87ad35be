"""Resuming a session whose folder is gone, when nothing tells what became of that."""

from copy import deepcopy

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._sessions.resume import Launch
from dejavu._sessions.way_back import WayBack
from dejavu._sources import SOURCES


def launch_here(env: Environment, session: Session, way: WayBack) -> Launch | None:
    """The launch in the user's folder. None if its own is there, or the agent cannot move a session."""
    flags = SOURCES[session.source].flags_to_move(env.cwd)
    if flags is None or way.kind != "resume" or not way.launch.folder_problem:
        return None
    resume = deepcopy(way.launch.resume)
    resume.arguments += flags
    return Launch(env, resume, env.cwd)
