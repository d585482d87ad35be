"""A process for slow reading. Python runs one thread at a time, so in a thread that would slow the next key."""

from __future__ import annotations

from collections.abc import Callable
from pickle import UnpicklingError
from typing import TYPE_CHECKING, TypeVar, cast

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError

if TYPE_CHECKING:
    from subprocess import Popen

Job = TypeVar("Job")
Result = TypeVar("Result")

#: So little is read sooner than a process starts.
IN_THREAD_BYTES = 256 << 10


def job_environment(variables: dict[str, str]) -> Environment:
    """For a job, which is sent only the variables. It takes one core: the others are for the next key."""
    env = Environment(variables)
    env.max_parallel = 1
    return env


class ReadingProcess:
    """It starts with the first job that needs it. For one thread, bar `interrupt`."""

    def __init__(self) -> None:
        self._process: Popen[bytes] | None = None

    def run(self, function: Callable[[Job], Result], job: Job, size: int) -> Result:
        """`size` is the bytes that the job may have to read."""
        return function(job) if size <= IN_THREAD_BYTES and not self._process else self.run_apart(function, job)

    def run_apart(self, function: Callable[[Job], Result], job: Job) -> Result:
        from dejavu._base.parallel import ask, start_worker

        process = self._process = self._process or start_worker()
        try:
            succeeded, answer = ask(process, function, job)
        except (EOFError, OSError, UnpicklingError) as error:
            self.end()
            raise DejavuError("a worker process stopped before its work was done") from error
        if not succeeded:
            raise answer
        return cast("Result", answer)

    def interrupt(self) -> None:
        if process := self._process:
            process.kill()

    def end(self) -> None:
        if process := self._process:
            from dejavu._base.parallel import reap

            self._process = None
            process.kill()
            reap(process)
