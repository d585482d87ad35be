"""Following each error of a session from its first appearance until its check passes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from dejavu._base.model import Event
from dejavu._sessions.failures import classes, programs
from dejavu._sessions.failures.complaints import MOST_COMPLAINTS
from dejavu._sessions.failures.diagnosis import Diagnosis, diagnose
from dejavu._sessions.failures.programs import ACT, CHECKS, LOOK
from dejavu._sessions.failures.shell import Part, parts_of
from dejavu._sessions.failures.signature import signature_of
from dejavu._sources.runs import Run

#: A command, or the call that made an edit.
Change = Part | Event
#: Each run is compared with the open errors of its program, so the oldest beyond this many are given up.
_MOST_OPEN = 40
_NOTHING_RAN = re.compile(r"no tests (?:to run|ran)|collected 0 items|No projects matched the filters")
_SOMETHING_RAN = re.compile(r"^ok +\t[^\[\n]*$|\b[1-9]\d{0,9} pass", re.M)
_WRONG_FOLDER = re.compile(
    r"main module|go\.mod file not found|Cargo\.toml|package\.json|[Nn]o makefile|no POM|pyproject"
)
_SUMMARY_CHARS = 4000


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
class Failure:
    """An error, from its first appearance until its check passed."""

    diagnosis: Diagnosis
    #: Of the error lines, the most telling first.
    signatures: list[str]
    #: The runs that showed it. Trying again is no new failure.
    tries: list[Attempt]
    #: The first run after those that got past it, if only to another error.
    cleared: Attempt | None = None
    passed: Attempt | None = None
    #: False if the very next run of the check showed the error again.
    pass_held: bool = True


@dataclass(slots=True)
class Outcomes:
    failures: list[Failure] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    #: The commands that ran and passed, but not those that only looked.
    passes: list[tuple[Run, Part]] = field(default_factory=list)


def outcomes_of(work: Iterable[Run | Event], cwd: str) -> Outcomes:
    """`work` is what `runs.work_of` gives."""
    tracker = _Tracker()
    for step in work:
        if isinstance(step, Run):
            tracker.follow(step, parts_of(step.command, cwd))
        else:
            tracker.outcomes.changes.append(step)
    return tracker.outcomes


class _Tracker:
    def __init__(self) -> None:
        self.outcomes = Outcomes()
        #: By the name of the check: the errors that are open, and those whose pass has not been repeated yet.
        self._open: dict[str, list[Failure]] = {}
        self._just_passed: dict[str, list[Failure]] = {}

    def follow(self, run: Run, parts: Sequence[Part]) -> None:
        diagnosis = diagnose(run, parts)
        changes = self.outcomes.changes
        setup: tuple[Part, ...] = ()
        for at, part in enumerate(parts):
            if diagnosis and part is diagnosis.part:
                self._failed(Attempt(run, part, setup, len(changes)), diagnosis)
                if not part.status_is_hidden:
                    break
                continue
            if part.prepares_shell and part.follower:
                setup = (*setup[-5:], part)
                continue
            if part.role == LOOK and (part.name not in self._open or part.program in programs.SHELL_WORDS):
                continue
            has_passed = _has_passed(run, parts, at, diagnosis)
            if has_passed and part.name in self._open:
                self._passed(Attempt(run, part, setup, len(changes)))
            if part.role == ACT and (diagnosis or has_passed or not run.failed):
                changes.append(part)
            if has_passed and part.role != LOOK:
                self.outcomes.passes.append((run, part))

    def _failed(self, attempt: Attempt, diagnosis: Diagnosis) -> None:
        signatures = list(dict.fromkeys(filter(None, map(signature_of, diagnosis.lines))))
        if not signatures:
            return
        part = attempt.part
        for failure in self._just_passed.pop(part.name, ()):
            if failure.passed and failure.passed.manner == attempt.manner and _is_back(failure, diagnosis, signatures):
                failure.pass_held = False

        waiting = self._open.setdefault(part.name, [])
        is_new = True
        for failure in waiting:
            failed = failure.tries[0].part
            if failure.signatures[0] in signatures and (part.role in CHECKS or failed.identity == part.identity):
                failure.cleared = None
                failure.tries.append(attempt)
                is_new = is_new and failure.signatures[0] != signatures[0]
            elif not failure.cleared and _got_further(failure.diagnosis, diagnosis) and part.covers(failed):
                failure.cleared = attempt
        if is_new:
            failure = Failure(diagnosis, signatures, [attempt])
            self.outcomes.failures.append(failure)
            waiting.append(failure)
            del waiting[:-_MOST_OPEN]

    def _passed(self, attempt: Attempt) -> None:
        part = attempt.part
        unconfirmed = [failure for failure in self._just_passed.get(part.name, ()) if not _tests(attempt, failure)]
        still_open = []
        for failure in self._open[part.name]:
            if _tests(attempt, failure) and not _ran_nothing(attempt):
                failure.passed = attempt
                failure.cleared = failure.cleared or attempt
                if part.role in CHECKS:
                    unconfirmed.append(failure)
            else:
                still_open.append(failure)
        self._open[part.name] = still_open
        self._just_passed[part.name] = unconfirmed[-_MOST_OPEN:]


def _tests(attempt: Attempt, failure: Failure) -> bool:
    """Whether this passing shows that the error is gone."""
    failed = failure.tries[0]
    if attempt.part.covers(failed.part):
        return True
    if attempt.changes > failed.changes:
        return False
    # With nothing else changed, wrong arguments are mended by nearly the same ones, and a wrong folder by another.
    if failure.diagnosis.failure_class == classes.USAGE:
        return not set(attempt.part.targets).isdisjoint(failed.part.targets)
    is_elsewhere = (
        not failed.part.folder and attempt.part.role in CHECKS and attempt.part.filters == failed.part.filters
    )
    return is_elsewhere and bool(attempt.part.folder and _WRONG_FOLDER.search(failure.diagnosis.lines[0]))


def _ran_nothing(attempt: Attempt) -> bool:
    if attempt.part.role not in CHECKS:
        return False
    summary = attempt.run.results[-1].text[-_SUMMARY_CHARS:]
    return bool(_NOTHING_RAN.search(summary)) and not _SOMETHING_RAN.search(summary)


def _is_back(failure: Failure, diagnosis: Diagnosis, signatures: list[str]) -> bool:
    """The same words about another file are another error."""
    files = [found.lines[0].partition(":")[0] for found in (failure.diagnosis, diagnosis)]
    return failure.signatures[0] == signatures[0] and files[0] == files[1]


def _got_further(earlier: Diagnosis, later: Diagnosis) -> bool:
    """Code that does not compile hides a failing test, and a long list of errors may have been cut."""
    return _stage(later) >= _stage(earlier) and len(later.lines) < MOST_COMPLAINTS


def _stage(diagnosis: Diagnosis) -> int:
    if diagnosis.failure_class in (classes.TEST_FAILURE, classes.LINT, classes.RUNTIME_ERROR):
        return 3
    if diagnosis.failure_class in classes.OF_THE_SOURCE:
        return 1 if diagnosis.failure_class == classes.SYNTAX else 2
    return 0


def _has_passed(run: Run, parts: Sequence[Part], at: int, diagnosis: Diagnosis | None) -> bool:
    part = parts[at]
    if part.follower == "&" or (at and parts[at - 1].follower == "||"):
        return False
    if diagnosis:
        # Which of two checks printed an error is a guess, so neither counts as passed.
        return part.role not in CHECKS and not part.status_is_hidden and diagnosis.part.role in CHECKS
    if run.failed:  # As in `pytest | grep FAILED`, which fails when the tests pass.
        return part.follower == "|" and parts[-1].program in programs.ANSWERS_WITH_STATUS and not run.output()
    # A part whose status is hidden has passed only if `diagnose` would have seen it fail.
    return (part.role != LOOK and part.concept != programs.SHELL) or not part.status_is_hidden
