"""One run of one command, and one that failed."""

from __future__ import annotations

from dataclasses import dataclass

from dejavu._facts.failures.diagnosis import Diagnosis
from dejavu._facts.failures.shell import Part
from dejavu._sources.runs import Run


@dataclass(frozen=True, slots=True)
class Attempt:
    """One run of a check."""

    run: Run
    part: Part
    #: The commands before it on its line that prepared the shell, such as `source .venv/bin/activate`.
    setup: tuple[Part, ...]
    #: How many of the session's changes came before it.
    changes: int

    @property
    def manner(self) -> tuple[object, ...]:
        """Equal when two checks were called alike: with the same set-up, variables, wrappers and sandbox."""
        return [part.words for part in self.setup], self.part.words[: self.part.start + 1], self.run.unconfined


@dataclass(slots=True)
class FailedRun:
    attempt: Attempt
    diagnosis: Diagnosis
    passed: Attempt | None = None
    #: It is of the work itself, and nothing later may have ended it. With neither this nor a pass, we do not know.
    is_open: bool = False
