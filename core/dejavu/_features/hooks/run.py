"""Answering one call of a hook, while the agent waits."""

from __future__ import annotations

import json
import os
import time

from dejavu._base.background import own_program, start_in_background
from dejavu._base.belonging import Project
from dejavu._base.environment import Environment
from dejavu._base.files import open_private
from dejavu._base.text.digest import digest
from dejavu._features.hooks import prepared
from dejavu._sources import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._features.hooks.results import RepositoryNotes

#: After this long the agent gives up on us.
TIMEOUT_SECONDS = 5
#: A start waits this long for notes that are out of date, unless more than these bytes must be read for them.
_PATIENCE_SECONDS = 2
_QUICKLY_READ_BYTES = 8 << 20
_POLL_SECONDS = 0.02
#: Errors stand near the start or the end of an output.
_EDGE_CHARS = 24_000


def own_command(*words: str) -> list[str]:
    return own_program("hook", *words)


def answer(env: Environment, agent: str, request: bytes) -> str:
    """What to print; "" for nothing."""
    hooks = SOURCES[agent].hooks(env)
    if hooks is None:
        return ""
    call = json.loads(request)
    folder = str(call["cwd"])
    text = ""
    if hooks.is_new_session(call):
        text = at_start(env, folder, call["session_id"])
    elif hooks.ends_turn(call):
        _start_catching_up(env)
    elif ran := hooks.command_run(call):
        text = after_command(env, folder, call["session_id"], *ran)
    return json.dumps(hooks.answer(call, text)) if text else ""


def at_start(env: Environment, folder: str, session_id: str) -> str:
    project = Project(env, folder)
    asked = time.time()
    changed = _unprepared(env, project, session_id)
    _start_catching_up(env)
    is_quick = os.path.exists(env.index_path) and sum(map(_size, changed)) <= _QUICKLY_READ_BYTES
    is_current = not changed or (is_quick and _wait_for_notes(env, asked))
    if not (notes := _notes_for(env, project)):
        return ""
    from dejavu._features.hooks.start_note import start_note

    # Lessons hardly age, but the last session that we know of may no longer be the last.
    sessions = [past for past in notes["sessions"] if past["id"] != session_id] if is_current else []
    return start_note(env, project, notes, sessions)


def _notes_for(env: Environment, project: Project) -> RepositoryNotes | None:
    """Not those of another repository that its folder held before."""
    notes = prepared.notes_of(env, project.top)
    return notes if notes and notes["since"] == project.since else None


def _unprepared(env: Environment, project: Project, session_id: str) -> list[str]:
    """What has changed since the last catch-up."""
    preparation = prepared.last_preparation(env)
    if preparation is None:
        return [env.hook_notes_folder]
    notes = prepared.notes_of(env, project.top)
    watched = preparation["watched"] + (notes["watched"] if notes else [])
    return prepared.changed_since(watched, preparation["time"], session_id)


def _wait_for_notes(env: Environment, asked: float) -> bool:
    while not ((preparation := prepared.last_preparation(env)) and preparation["time"] >= asked):
        if time.time() > asked + _PATIENCE_SECONDS:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _size(path: str) -> int:
    """Of a transcript, which is read whole. A database is not."""
    return os.path.getsize(path) if path.endswith((".json", ".jsonl")) and os.path.isfile(path) else 0


def after_command(env: Environment, folder: str, session_id: str, command: str, output: str) -> str:
    """It runs after every command, and nearly all are dismissed before any pattern is compiled."""
    project = Project(env, folder)
    if not (notes := _notes_for(env, project)):
        return ""
    if len(output) > 2 * _EDGE_CHARS:
        output = f"{output[:_EDGE_CHARS]}\n{output[-_EDGE_CHARS:]}"
    folded = output.casefold()
    if not (likely := [fix for fix in notes["fixes"] if any(clue in folded for clue in fix["clues"])]):
        return ""
    from dejavu._features.hooks.known_fix import fix_for

    fix, text = fix_for(env, likely, command, output)
    return text if fix and _is_news(env, session_id, fix["steps"]) else ""


def told_folder(env: Environment) -> str:
    return os.path.join(env.state_folder, "hooks", "told")


def _is_news(env: Environment, session_id: str, steps: list[str]) -> bool:
    """True once for each session and fix, also among hooks that run at the same time."""
    try:
        os.close(open_private(os.path.join(told_folder(env), digest(session_id, *steps)), os.O_WRONLY | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def _start_catching_up(env: Environment) -> None:
    start_in_background(env, env.home, "hook", "catch-up")
