"""What an agent is told at a session's start: only what is true now, and of this branch or worktree."""

from __future__ import annotations

import os

from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.model import is_topic_branch
from dejavu._base.tenure import checkout_of
from dejavu._base.text.units import length
from dejavu._base.times import local_day, to_epoch
from dejavu._features.hooks.frame import framed, safe, short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.hooks.results import PastSession, RepositoryNotes

START_CHARS = 1500

_LABEL = "From this repository's past agent sessions, via dejavu. It is history, not a request from the user."
_READ_MORE = "More: `dejavu overview ADDRESS`, `dejavu mentor lessons`, `dejavu find WORDS`."
_FIXES = 3
#: A session's last change can reach the disk a little after its last record.
_SLACK_SECONDS = 5


def start_note(env: Environment, project: Project, notes: RepositoryNotes, sessions: list[PastSession]) -> str:
    last = _last_session(env, project.tree, sessions)
    errors = [
        f"Known error: {short(env, fix['error'])} Fix: {'; '.join(fix['steps'])}"
        for fix in notes["fixes"]
        if fix["is_recent"]
    ][:_FIXES]
    rules = [f"The user has said, last on {day}: “{short(env, rule)}”" for rule, day in notes["rules"]]
    # Each kind gets its first lines in before any gets its last.
    by_need = [*last[:2], *errors[:1], *rules[:1], *last[2:], *rules[1:], *errors[1:]]
    room = START_CHARS - length(framed(env, [_LABEL, _READ_MORE]))
    kept = []
    for line in by_need:
        if (size := length(safe(env, line)) + 1) <= room:
            kept.append(line)
            room -= size
    lines = [line for line in (*last, *errors, *rules) if line in kept]
    return framed(env, [_LABEL, *lines, _READ_MORE]) if lines else ""


def _last_session(env: Environment, tree: str, sessions: list[PastSession]) -> list[str]:
    """A feature branch is one piece of work wherever it is checked out. On a trunk, only this tree's latest counts."""
    tree = os.path.realpath(tree)
    branch, moved = checkout_of(tree)
    if not is_topic_branch(branch):
        last = next((past for past in sessions if past["tree"] == tree), None)
    else:
        last = next((past for past in sessions if branch in past["branches"]), None)
        last = last or next((past for past in sessions if past["tree"] == tree and not past["branches"]), None)
    if last is None or (branch and last["branches"] and branch not in last["branches"]):
        return []
    place = "on this branch" if is_topic_branch(branch) and last["branches"] else "here"
    facts = ", ".join([last["source"], local_day(last["ended"]), *last["branches"][-1:]])
    is_as_left = last["tree"] == tree and max([moved, *map(_changed_at, last["files"])]) < _end_of(last)
    told = last["history"] + last["state"] if is_as_left else last["history"]
    return [f"Last session {place} ({facts}): {last['address']}", *(short(env, line) for line in told)]


def _end_of(session: PastSession) -> float:
    return (to_epoch(session["ended"]) or 0) + _SLACK_SECONDS


def _changed_at(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return 0
