"""What every scheduler's module provides."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dejavu._base import user_files
from dejavu._base.disk import read_file
from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.programs import find_program
from dejavu._base.text.inert import one_line
from dejavu._features.setup.daemon.job import Job

_TIMEOUT_SECONDS = 30


class Installed(NamedTuple):
    #: 0 if the user has changed the schedule to something else than an interval.
    minutes: int
    archive: bool
    active: bool


class Scheduler:
    name = program = ""

    def __init__(self, env: Environment) -> None:
        self.env = env

    def install(self, job: Job) -> None:
        """Add our job, or replace it."""
        raise NotImplementedError

    def installed(self) -> Installed | None:
        raise NotImplementedError

    def remove(self) -> None:
        raise NotImplementedError

    def is_available(self) -> bool:
        return bool(self._path())

    def _path(self) -> str:
        return find_program(self.env, self.program)

    def call(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        if not (path := self._path()):
            raise DejavuError(f"`{self.program}` is not on the PATH")
        variables = {**self.env.variables, "LC_ALL": "C"}
        try:
            return subprocess.run(
                [path, *arguments], input=given, capture_output=True, env=variables, timeout=_TIMEOUT_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise DejavuError(f"cannot run `{self.program}`: {reason(error)}") from error

    def succeeds(self, *arguments: str) -> bool:
        return bool(self._path()) and self.call(*arguments).returncode == 0

    def require(self, *arguments: str, given: bytes = b"") -> None:
        if (done := self.call(*arguments, given=given)).returncode:
            raise self.failure(done)

    @contextmanager
    def trying(self, files: dict[str, bytes]) -> Iterator[None]:
        """Write the job's files. If the scheduler then refuses them, what was there before comes back."""
        before = {path: read_file(path) for path in files if os.path.isfile(path)}
        try:
            for path, data in files.items():
                user_files.rewrite(path, data)
            yield
        except (DejavuError, OSError):
            if not before:
                self.remove()
            for path in files.keys() - before.keys():
                user_files.remove(path)
            for path, data in before.items():
                user_files.rewrite(path, data)
            if before:
                self.reload()
            raise

    def reload(self) -> None:
        """Have it take up the files as they are, if it will."""

    def not_ours(self, name: str) -> DejavuError:
        return DejavuError(f"{name} was left alone: dejavu did not write it; rename it, and install again")

    def failure(self, done: subprocess.CompletedProcess[bytes]) -> DejavuError:
        said = one_line(done.stderr.decode("utf-8", "replace")) or f"exit code {done.returncode}"
        return DejavuError(f"`{' '.join([self.program, *map(os.fspath, done.args[1:])])}` failed: {said}")
