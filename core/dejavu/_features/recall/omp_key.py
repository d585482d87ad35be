"""The TypeSafe key that omp may hold. omp takes seconds to start, so its "no" stands until its logins change."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from dejavu._base.config import version_of
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.files import write_private
from dejavu._base.programs import find_program
from dejavu._services.harness import Harness, throwaway_folder
from dejavu._sources.agents.omp.logins import PROFILE_VARIABLES, login_files

_TOKEN_SECONDS = 10
#: A login that omp keeps elsewhere, as with a broker, is noticed within a day.
_DAY_SECONDS = 86_400


def may_have_key(env: Environment) -> bool:
    if not _program(env):
        return False
    try:
        return Path(_refusal_path(env)).read_bytes() != _circumstances(env).encode()
    except OSError:
        return True


def key_from_omp(env: Environment) -> str:
    try:
        with throwaway_folder() as folder:
            ran = Harness(env, "omp", "", _TOKEN_SECONDS).run(["token", "typesafe"], folder)
    except DejavuError as error:
        env.warn(f"cannot get a TypeSafe key from omp: {error}")
        return ""
    if ran.code == 0 and len(words := ran.out.split()) == 1:
        return words[0]
    if any(map(os.path.exists, login_files(env))):  # Or there is nothing by which to notice a login.
        with suppress(OSError):
            write_private(_refusal_path(env), _circumstances(env).encode())
    return ""


def _program(env: Environment) -> str:
    return find_program(env, "omp")


def _refusal_path(env: Environment) -> str:
    return os.path.join(env.state_folder, "omp-has-no-key")


def _circumstances(env: Environment) -> str:
    """The files are never opened."""
    versions = [version_of(path) for path in (_program(env), *login_files(env))]
    return ascii([env.clock() // _DAY_SECONDS, *map(env.get, PROFILE_VARIABLES), *versions])
