"""Answering one call of a hook, while the agent waits."""

from __future__ import annotations

import json
import os
import sys
import threading
from contextlib import suppress

from dejavu._base.background import own_program, start_in_background
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.files import open_private
from dejavu._base.text.digest import digest
from dejavu._features.hooks import context
from dejavu._features.mentor import hook_answers
from dejavu._sources import SOURCES

#: After this long the agent gives up on us.
TIMEOUT_SECONDS = 5
#: An index that needs longer than this to catch up is left to the background.
_PATIENCE_SECONDS = 2
_TOLD_KEPT_SECONDS = 30 * 86_400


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
        text = _at_start(env, folder, call["session_id"])
        _start_catching_up(env)
    elif ran := hooks.command_run(call):
        fix = hook_answers.fix_at(env, folder, *ran)
        if fix and _is_news(env, call["session_id"], fix["steps"]):
            text = context.fix_text(env, fix)
    return json.dumps(hooks.answer(call, text)) if text else ""


def _at_start(env: Environment, folder: str, session_id: str) -> str:
    left_off: list[str] = []

    def look_back() -> None:
        with suppress(Exception):  # The lessons are still worth giving, and a thread would print its fault.
            left_off.extend(context.where_work_left_off(env.fresh(), folder, session_id))

    try:
        lessons = hook_answers.lessons_at(env, folder)
    except DejavuError:
        lessons = None
    thread = threading.Thread(target=look_back, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    return context.start_text(env, list(left_off), lessons)


def _told_folder(env: Environment) -> str:
    return os.path.join(env.state_folder, "hooks", "told")


def _is_news(env: Environment, session_id: str, steps: list[str]) -> bool:
    """True once for each session and fix, also among hooks that run at the same time."""
    try:
        os.close(open_private(os.path.join(_told_folder(env), digest(session_id, *steps)), os.O_WRONLY | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def _start_catching_up(env: Environment) -> None:
    start_in_background(env, env.home, "hook", "catch-up")


def catch_up(env: Environment) -> None:
    """Index and learn what is new, so that the next call finds it."""
    from dejavu._facts.queries import read_all
    from dejavu._features.archive.automatic import archive_in_passing
    from dejavu._features.mentor.learn import catch_up_alone

    if sys.platform != "win32":
        os.nice(10)
    archive_in_passing(env)
    read_all(env, list(SOURCES))
    catch_up_alone(env)
    with suppress(FileNotFoundError):
        for told in os.scandir(_told_folder(env)):
            if told.stat().st_mtime < env.clock() - _TOLD_KEPT_SECONDS:
                os.remove(told)
