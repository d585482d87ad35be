"""`hook catch-up`: all that is too slow for a hook."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from dejavu._base.environment import Environment
from dejavu._base.files import open_private, try_lock
from dejavu._facts.queries import read_all
from dejavu._features.archive.automatic import archive_in_passing
from dejavu._features.hooks.preparing import prepare
from dejavu._features.hooks.run import told_folder
from dejavu._features.mentor import learn
from dejavu._index.deepening import prepare_output
from dejavu._sources import SOURCES

_TOLD_KEPT_SECONDS = 30 * 86_400
_POLL_SECONDS = 0.1


def catch_up(env: Environment) -> None:
    """Any number may be started. One works and one waits, since the first may have missed what started the second."""
    with open(open_private(os.path.join(env.state_folder, "hooks", "working.lock")), "rb") as working:
        with open(open_private(os.path.join(env.state_folder, "hooks", "waiting.lock")), "rb") as waiting:
            if not try_lock(waiting.fileno()):
                return
            while not try_lock(working.fileno()):
                time.sleep(_POLL_SECONDS)
        archive_in_passing(env)
        read_all(env, list(SOURCES))
        learn.catch_up(env)
        prepare(env)
    with suppress(FileNotFoundError):
        for told in os.scandir(told_folder(env)):
            if told.stat().st_mtime < env.clock() - _TOLD_KEPT_SECONDS:
                os.remove(told)
    _prepare_output(env)


def _prepare_output(env: Environment) -> None:
    """Last, and under a lock of its own, so that neither these notes nor the next catch-up's wait for it."""
    with open(open_private(os.path.join(env.state_folder, "hooks", "output.lock")), "rb") as lock:
        after = 0 if try_lock(lock.fileno()) else None
        while after is not None:
            after = prepare_output(env, after)
