"""Following each failure of a session until its check passes: the one rule for whether it did."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dejavu._facts.failures import classes, programs
from dejavu._facts.failures.complaints import MOST_COMPLAINTS
from dejavu._facts.failures.diagnosis import Diagnosis, diagnose
from dejavu._facts.failures.programs import ACT, CHECKS, LOOK
from dejavu._facts.failures.shell import Part
from dejavu._facts.failures.signature import signature_of
from dejavu._sources.edits import FileEdit
from dejavu._sources.runs import Run

#: A command, or the edits of one call.
Change = Part | list[FileEdit]
#: Each run is compared with the open errors and commands of its program, so the oldest beyond these are given up.
_MOST_OPEN = 40
_MOST_OPEN_COMMANDS = 400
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
class FailedRun:
    attempt: Attempt
    diagnosis: Diagnosis
    passed: Attempt | None = None


@dataclass(slots=True)
class TrackedError:
    """An error, from its first appearance until that run's check passed."""

    first: FailedRun
    #: Of the error lines, the most telling first.
    signatures: list[str]
    #: The runs that showed it. Trying again is no new error.
    tries: list[Attempt]
    #: The first run after those that got past it, if only to another error.
    cleared: Attempt | None = None
    #: False if the very next run of the check showed the error again.
    pass_held: bool = True

    @property
    def diagnosis(self) -> Diagnosis:
        return self.first.diagnosis

    @property
    def passed(self) -> Attempt | None:
        return self.first.passed


class Tracker:
    """Give it a session's runs in order, and add the edits between them to its `changes`."""

    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask = mask
        self.failures: list[FailedRun] = []
        self.errors: list[TrackedError] = []
        self.changes: list[Change] = []
        #: The commands that ran and passed, but not those that only looked.
        self.passes: list[tuple[Run, Part]] = []
        #: By the name of the check: the failures that are open, by their command's identity; the errors that are;
        #: and those whose pass has not been repeated yet.
        self._failing: dict[str, dict[str, list[FailedRun]]] = {}
        self._open: dict[str, list[TrackedError]] = {}
        self._just_passed: dict[str, list[TrackedError]] = {}

    def follow(self, run: Run, parts: Sequence[Part]) -> None:
        diagnosis = diagnose(run, parts, self._mask)
        changes = self.changes
        setup: tuple[Part, ...] = ()
        for at, part in enumerate(parts):
            if diagnosis and part is diagnosis.part:
                self._failed(FailedRun(Attempt(run, part, setup, len(changes)), diagnosis))
                if not part.status_is_hidden:
                    break
                continue
            if part.prepares_shell and part.follower:
                setup = (*setup[-5:], part)
                continue
            if part.role == LOOK and (part.name not in self._failing or part.program in programs.SHELL_WORDS):
                continue
            has_passed = _has_passed(run, parts, at, diagnosis)
            if has_passed and part.name in self._failing:
                self._passed(Attempt(run, part, setup, len(changes)))
            if part.role == ACT and (diagnosis or has_passed or not run.failed):
                changes.append(part)
            if has_passed and part.role != LOOK:
                self.passes.append((run, part))

    def _failed(self, failure: FailedRun) -> None:
        attempt = failure.attempt
        diagnosis = failure.diagnosis
        part = attempt.part
        self.failures.append(failure)
        failing = self._failing.setdefault(part.name, {})
        failing.setdefault(part.identity, []).append(failure)
        if len(failing) > _MOST_OPEN_COMMANDS:
            del failing[next(iter(failing))]
        signatures = list(dict.fromkeys(filter(None, map(signature_of, diagnosis.lines))))
        if not signatures:
            return
        for error in self._just_passed.pop(part.name, ()):
            if error.passed and error.passed.manner == attempt.manner and _is_back(error, diagnosis, signatures):
                error.pass_held = False

        waiting = self._open.setdefault(part.name, [])
        is_new = True
        for error in waiting:
            failed = error.tries[0].part
            if error.signatures[0] in signatures and (part.role in CHECKS or failed.identity == part.identity):
                error.cleared = None
                error.tries.append(attempt)
                is_new = is_new and error.signatures[0] != signatures[0]
            elif not error.cleared and _got_further(error.diagnosis, diagnosis) and part.covers(failed):
                error.cleared = attempt
        if is_new:
            self.errors.append(TrackedError(failure, signatures, [attempt]))
            waiting.append(self.errors[-1])
            del waiting[:-_MOST_OPEN]

    def _passed(self, attempt: Attempt) -> None:
        name = attempt.part.name
        failing = self._failing[name]
        for identity, failures in list(failing.items()) if failing and not _ran_nothing(attempt) else ():
            # The runs of one command are covered alike, and the latest has the fewest changes behind it.
            while failures and _tests(attempt, failures[-1]):
                failures.pop().passed = attempt
            if not failures:
                del failing[identity]
        unconfirmed = [error for error in self._just_passed.get(name, ()) if not _tests(attempt, error.first)]
        waiting = self._open.get(name, [])
        for error in waiting:
            if error.passed:
                error.cleared = error.cleared or attempt
                if attempt.part.role in CHECKS:
                    unconfirmed.append(error)
        self._open[name] = [error for error in waiting if not error.passed]
        self._just_passed[name] = unconfirmed[-_MOST_OPEN:]


def _tests(attempt: Attempt, failure: FailedRun) -> bool:
    """Whether this passing shows that the error is gone."""
    failed = failure.attempt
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


def _is_back(error: TrackedError, diagnosis: Diagnosis, signatures: list[str]) -> bool:
    """The same words about another file are another error."""
    files = [found.lines[0].partition(":")[0] for found in (error.diagnosis, diagnosis)]
    return error.signatures[0] == signatures[0] and files[0] == files[1]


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
