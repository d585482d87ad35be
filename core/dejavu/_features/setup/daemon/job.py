"""What a scheduler is asked to run. It gives a job a bare environment and no shell profile."""

from __future__ import annotations

import os
import shlex
import sys

from dejavu._base.environment import NO_AUTO_ARCHIVE, Environment
from dejavu._base.errors import DejavuError
from dejavu._features.memory.corpus import wiki_folder
from dejavu._features.memory.provider import KEY_FILE_VARIABLE
from dejavu._features.memory.rules import rules_paths
from dejavu._sources.discovery import places

#: These decide which code runs.
_PYTHON_VARIABLES = ("PYTHONPATH", "PYTHONUSERBASE")
#: A job cannot see which service the user's shell names, and with a key would send the notes to the default one.
_WITHOUT_EMBEDDING_KEY = {KEY_FILE_VARIABLE: os.devnull}


class Job:
    def __init__(self, env: Environment, minutes: int, archive: bool) -> None:
        self.minutes = minutes
        self.log = env.daemon_log
        #: With its links unresolved, or a virtual environment would be lost.
        self.python = os.path.abspath(sys.executable)
        #: dejavu's arguments. A step runs even if the one before it failed.
        self.steps = [["index", "update", "--facts"], *([["archive", "save"]] if archive else [])]
        self.variables = _location_variables(env) | _WITHOUT_EMBEDDING_KEY
        if env.get(NO_AUTO_ARCHIVE):
            self.variables[NO_AUTO_ARCHIVE] = env.get(NO_AUTO_ARCHIVE)
        for text in (self.python, self.log, *self.variables.values()):
            if not text.isprintable():
                raise DejavuError(f"a scheduler cannot be given {text!r}, which holds a line break or another control")

    @property
    def commands(self) -> list[list[str]]:
        """`-P` keeps a folder called dejavu in the job's working folder from being imported."""
        return [[self.python, "-P", "-m", "dejavu", *step] for step in self.steps]

    def shell_line(self) -> str:
        settings = " ".join(f"{name}={shlex.quote(value)}" for name, value in self.variables.items())
        steps = "; ".join(map(shlex.join, self.commands))
        return f"export {settings}; ({steps}) >>{shlex.quote(self.log)} 2>&1"


class _Watched(Environment):
    """Notes which variables are read."""

    def __init__(self, env: Environment) -> None:
        self.read: dict[str, None] = {}
        super().__init__(env.variables, cwd=env.cwd)

    def get(self, name: str) -> str:
        self.read[name] = None
        return super().get(name)


def _locations(env: Environment) -> list[str]:
    own = [env.index_path, env.data_folder, env.config_path, wiki_folder(env), *rules_paths(env)]
    return own + [store.path for store in places(env)]


def _location_variables(env: Environment) -> dict[str, str]:
    """The variables that say where things lie, and so never a key. A relative path is made absolute."""
    watched = _Watched(env)
    locations = _locations(watched)
    variables = {"HOME": env.home} | {name: env.get(name) for name in watched.read if env.get(name)}
    for name, value in variables.items():
        changed = Environment(variables | {name: env.expand(value)}, cwd=env.cwd)
        if _locations(changed) == locations:  # Otherwise it is relative to something else, or no path at all.
            variables[name] = env.expand(value)
    return variables | {name: env.get(name) for name in _PYTHON_VARIABLES if env.get(name)}
