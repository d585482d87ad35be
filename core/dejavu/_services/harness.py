"""Running a model's harness: under one deadline, in a throwaway folder, and leaving no process behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.programs import find_program
from dejavu._base.text.matching import to_utf8

#: How long a harness gets to stop the processes that it detached, before it is killed.
_GRACE_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Finished:
    code: int
    out: str
    err: str


class Harness:
    def __init__(self, env: Environment, name: str, remedy: str, seconds: float) -> None:
        found = find_program(env, name)
        if not found:
            raise DejavuError(f"{name} is not on the PATH: {remedy}")
        self._env = env
        self._name = name
        self._program = found
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def run(self, words: Sequence[str], cwd: str, stdin: str = "", **variables: str) -> Finished:
        # Files, unlike pipes, are not held open by a grandchild that outlives the harness. They have no name.
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            source.write(to_utf8(stdin))
            source.seek(0)
            code = self._wait_for(words, cwd, {**self._env.variables, **variables}, [source, out, err])
            out.seek(0)
            err.seek(0)
            return Finished(code, out.read().decode(errors="replace"), err.read().decode(errors="replace"))

    def _wait_for(self, words: Sequence[str], cwd: str, variables: Mapping[str, str], files: list[IO[bytes]]) -> int:
        stdin, stdout, stderr = files
        try:
            process = subprocess.Popen(
                [self._program, *words],
                cwd=cwd,
                env=variables,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise DejavuError(f"cannot start {self._program}: {reason(error)}") from error
        try:
            return process.wait(max(0, self._deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise DejavuError(f"{self._name} gave no answer within {self._seconds:g} s") from None
        finally:
            _end_with_children(self._env, process)


def _end_with_children(env: Environment, process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            if taskkill := find_program(env, "taskkill"):
                subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
            process.kill()
    else:
        try:
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(_GRACE_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def throwaway_folder() -> tempfile.TemporaryDirectory[str]:
    """Private and empty."""
    return tempfile.TemporaryDirectory(prefix="dejavu-", ignore_cleanup_errors=True)


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Let SIGTERM and a closed terminal unwind the stack as Ctrl-C does, so that clean-up runs."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
