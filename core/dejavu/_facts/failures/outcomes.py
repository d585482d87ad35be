"""Following each failure of a session to its verdict: it passed later, it is open, or we do not know.

`covers.py` says what proves a pass, `probes.py` what is no failure of the work, and `doubts.py` what leaves it unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from dejavu._facts.failures import classes, programs
from dejavu._facts.failures.attempts import Attempt, FailedRun
from dejavu._facts.failures.complaints import MOST_COMPLAINTS
from dejavu._facts.failures.covers import commands_within, covers, ran_nothing, shows_gone
from dejavu._facts.failures.diagnosis import Diagnosis, diagnose
from dejavu._facts.failures.doubts import OpenFailures
from dejavu._facts.failures.probes import Checkout, is_probe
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
#: A commit or a `--continue` ends the merge that these began.
_MERGING = frozenset(("git pull", "git merge"))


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
    """Give it a session's runs and edits in order."""

    def __init__(self, mask: Callable[[str], str], cwd: str) -> None:
        self._mask = mask
        self._cwd = cwd
        self._left = OpenFailures(cwd)
        self._checkout = Checkout()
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

    def edited(self, edits: list[FileEdit]) -> None:
        self.changes.append(edits)
        self._checkout.is_other = False
        self._left.edited(edits)

    def started(self, parts: Sequence[Part]) -> None:
        """A command line whose end we may never see."""
        for part in parts:
            self._left.ran(part)

    def follow(self, run: Run, parts: Sequence[Part]) -> None:
        diagnosis = diagnose(run, parts, self._mask)
        changes = self.changes
        setup: tuple[Part, ...] = ()
        for at, part in enumerate(parts):
            if diagnosis and part is diagnosis.part:
                self._failed(failure := FailedRun(Attempt(run, part, setup, len(changes)), diagnosis))
                if not (self._checkout.is_other or is_probe(failure, parts[at + 1 :], self._cwd)):
                    self._left.failed(failure)
                if not part.status_is_hidden:
                    break
                continue
            if part.program == "git":
                self._checkout.follow(part)
            if part.prepares_shell and part.follower:
                setup = (*setup[-5:], part)
                continue
            if part.role == LOOK and (part.name not in self._failing or part.program in programs.SHELL_WORDS):
                continue
            has_passed = _has_passed(run, parts, at, diagnosis)
            if self.failures and not (part.role in CHECKS and (self._checkout.is_other or ran_nothing(run))):
                if has_passed:
                    self._passed(Attempt(run, part, setup, len(changes)))
                if has_passed or not run.failed or part is not parts[-1]:
                    self._left.ran(part)
                if part.name in ("git commit", "git push"):
                    self._left.hooked(run)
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
            elif not error.cleared and _got_further(error.diagnosis, diagnosis) and _repeats(part, failed):
                error.cleared = attempt
        if is_new:
            self.errors.append(TrackedError(failure, signatures, [attempt]))
            waiting.append(self.errors[-1])
            del waiting[:-_MOST_OPEN]

    def _passed(self, attempt: Attempt) -> None:
        part = attempt.part
        if part.name in self._failing:
            self._settle(part.name, attempt, partial(shows_gone, attempt, part))
            # Even if this pass was out of sight, what is done after it is no fix.
            for error in self._open[part.name]:
                if not error.cleared and covers(part, error.first.attempt.part):
                    error.cleared = attempt
        for inner in commands_within(attempt):
            if inner.name in self._failing:
                self._settle(inner.name, attempt, partial(shows_gone, attempt, inner))
        if part.name == "git commit" or (part.program == "git" and "--continue" in part.words):
            for name in self._failing.keys() & _MERGING:
                self._settle(name, attempt, _is_unfinished_merge)

    def _settle(self, name: str, attempt: Attempt, is_gone: Callable[[FailedRun], bool]) -> None:
        failing = self._failing[name]
        for identity, failures in list(failing.items()):
            # The runs of one command are covered alike, and the latest has the fewest changes behind it.
            while failures and is_gone(failures[-1]):
                failure = failures.pop()
                failure.passed = attempt
                failure.is_open = False
            if not failures:
                del failing[identity]
        unconfirmed = [error for error in self._just_passed.get(name, ()) if not is_gone(error.first)]
        waiting = self._open.get(name, [])
        for error in waiting:
            if error.passed:
                error.cleared = error.cleared or attempt
                if attempt.part.role in CHECKS:
                    unconfirmed.append(error)
        self._open[name] = [error for error in waiting if not error.passed]
        self._just_passed[name] = unconfirmed[-_MOST_OPEN:]


def _repeats(part: Part, failed: Part) -> bool:
    """Under a wider pattern, another test's error can hide this one's."""
    return part.filters in ([], failed.filters) and covers(part, failed)


def _is_unfinished_merge(failure: FailedRun) -> bool:
    """One that was aborted is no longer open."""
    return failure.is_open and failure.diagnosis.failure_class == classes.MERGE_CONFLICT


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
