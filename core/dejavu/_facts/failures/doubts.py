"""Which failures are still open. Whatever may have mended one, or run it again, leaves us not knowing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from dejavu._base.text.matching import word_set
from dejavu._facts.failures import classes, programs
from dejavu._facts.failures.attempts import FailedRun
from dejavu._facts.failures.complaints import plain, says_tests_passed
from dejavu._facts.failures.probes import IS_PROSE, delivers, is_scratch_path
from dejavu._facts.failures.programs import ACT, CHECKS, TASK_RUNNERS
from dejavu._facts.failures.shell import Part
from dejavu._sources.edits import FileEdit
from dejavu._sources.runs import Run

#: Each run is compared with all that are open, so the oldest beyond these are given up.
_MOST_OPEN = 20
_MOST_PICKS = 50
_HARMLESS = word_set("gh mkdir kill pkill tee mktemp open")
#: A scratch file that these are given may change the project.
_APPLY_FILES = programs.INTERPRETERS | word_set("git patch bun tsx cp mv")
#: Tasks that usually run several kinds of check.
_RUNS_ALL = re.compile(r"make$|.*[ :-](?:check|ci|verify|validate|all)$")
_WRITES = re.compile(r"write|unlink|rename|\bsed\b|subprocess|child_process|pytest")
_ECOSYSTEMS = {"python": "python", "go": "go", "rust": "rust"} | dict.fromkeys(
    ("typescript", "javascript", "npm"), "js"
)
#: After these, a failed commit, merge or rebase is over, one way or another.
_MOVES_ON = re.compile(r"git (?:commit|push|pull|merge|rebase|cherry-pick|reset|switch)\b|gh pr (?:create|merge)")
_PUBLISHES = re.compile(r"git push|gh (?:pr|release) ")


class OpenFailures:
    """Sets and clears `FailedRun.is_open`."""

    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._open: list[FailedRun] = []

    def failed(self, failure: FailedRun) -> None:
        """It takes the place of the earlier failures of its check."""
        part = failure.attempt.part

        def is_replaced(earlier: FailedRun) -> bool:
            if part.role in CHECKS and earlier.attempt.part.role in CHECKS:
                return earlier.diagnosis.lines[0] == failure.diagnosis.lines[0] or _may_repeat(part, earlier)
            return part.name == earlier.attempt.part.name

        self._give_up(is_replaced)
        failure.is_open = True
        self._open.append(failure)
        if len(self._open) > _MOST_OPEN:
            self._open.pop(0).is_open = False

    def edited(self, edits: list[FileEdit]) -> None:
        """Git's operations stay undone whatever is edited, but what a commit's hook refused may be mended."""
        if self._open and any(self._is_code(edit.path) for edit in edits):
            self._give_up(lambda failure: not _is_operation(failure.attempt.part))

    def hooked(self, run: Run) -> None:
        """A commit or push that went through. Its hooks may have run the tests."""
        output = plain(run.output()) if self._open else ""
        if says_tests_passed(output) or "\n$ " in output or "\n> " in output:  # Task runners echo what they run.
            self._give_up(lambda failure: failure.attempt.part.role in CHECKS)

    def ran(self, part: Part) -> None:
        """A command that did not fail, as far as we saw."""
        if self._open:
            self._give_up(lambda failure: self._may_end(part, failure))

    def _give_up(self, is_in_doubt: Callable[[FailedRun], bool]) -> None:
        for failure in self._open:
            failure.is_open = failure.is_open and not is_in_doubt(failure)
        self._open = [failure for failure in self._open if failure.is_open]

    def _is_code(self, path: str) -> bool:
        return not (IS_PROSE.search(path) or is_scratch_path(path, self._cwd))

    def _may_end(self, part: Part, failure: FailedRun) -> bool:
        failed = failure.attempt.part
        if failed.program in ("git", "gh"):
            operation = _PUBLISHES if _PUBLISHES.match(failed.name) else _MOVES_ON
            # A script or another client may have done the same.
            is_by_other = part.program != "git" and part.role == ACT and part.concept != programs.SHELL
            repeats_hook = failed.name == "git commit" and part.role in CHECKS
            return bool(operation.match(part.name)) or is_by_other or repeats_hook or "." in part.program
        if part.role in CHECKS:
            return _may_repeat(part, failure) if failed.role in CHECKS else not delivers(failed) or _is_setup(failed)
        if part.name == "git commit":  # Its hooks may format.
            return failed.role == programs.LINT or failure.diagnosis.failure_class == classes.LINT
        return part.role == ACT and _may_change(part, self._cwd)


def _is_operation(part: Part) -> bool:
    return part.program in ("git", "gh") and part.name != "git commit"


def _is_setup(part: Part) -> bool:
    return part.name.endswith((" install", " sync"))


def _may_change(part: Part, cwd: str) -> bool:
    """A command that we do not know may be a generator, or the project's own way to run its checks."""
    if part.program in ("python", "node", "ruby") and (part.is_inline_script or part.flags in (["-p"], ["-v"])):
        return bool(_WRITES.search(part.text))
    paths = [word.strip("'\"") for word in part.words[part.start + 1 :] if "/" in word or "." in word]
    if paths and part.program not in _APPLY_FILES and all(is_scratch_path(path, cwd) for path in paths):
        return False
    return not (part.name in programs.BOOKKEEPING or part.program in _HARMLESS or part.name.startswith("git stash"))


def _may_repeat(part: Part, failure: FailedRun) -> bool:
    """Whether a check may have run what failed in another. Nothing was changed between the two."""
    failed = failure.attempt.part
    ecosystems = {_ECOSYSTEMS.get(part.concept), _ECOSYSTEMS.get(failed.concept)}
    if len(ecosystems - {None}) > 1 or _are_apart(part.folder, failed.folder):
        return False
    if part.program in TASK_RUNNERS and _RUNS_ALL.match(part.name):
        return True
    is_of_a_test = failure.diagnosis.failure_class == classes.TEST_FAILURE
    if part.role != failed.role and not (is_of_a_test and part.role == programs.TEST):
        return False
    if part.program == failed.program and part.role == failed.role:
        if not (part.name.startswith(failed.name) or failed.name.startswith(part.name)):
            return False  # Two tasks, such as `test:unit` and `test:e2e`.
    elif part.role != programs.TEST and programs.is_checker(part.program) and programs.is_checker(failed.program):
        return False
    return _picks_from(part, failure)


def _are_apart(folder: str, other: str) -> bool:
    """A folder has many spellings, so only two that share no name are surely two."""
    return bool(folder and other) and set(folder.split("/")).isdisjoint(other.split("/"))


def _picks_from(part: Part, failure: FailedRun) -> bool:
    """False if it runs only files, tests or packages that neither the failed command nor its errors name."""
    failed = failure.attempt.part
    diagnosis = failure.diagnosis
    named = " ".join([failed.folder, failed.text, *diagnosis.lines, diagnosis.excerpt]).lower()
    files = [posixpath.basename(target.rstrip("./")).partition(".")[0] for target in part.targets[:_MOST_PICKS]]
    tests = re.findall(r"\w+", " ".join(part.filters))[:_MOST_PICKS]
    packages = [option.partition("=")[2] for option in part.scope] if failed.scope else []
    if diagnosis.failure_class not in classes.OF_THE_SOURCE and not (failed.targets or failed.filters or failed.scope):
        return True  # What kept all of it from running is mended if a part runs.
    if part.name != failed.name:  # A task's words need not be files.
        files = [name for name, target in zip(files, part.targets, strict=False) if "/" in target or "." in target]
        packages = []
    return all(not picks or any(_is_in(pick.lower(), named) for pick in picks) for picks in (files, tests, packages))


def _is_in(name: str, text: str) -> bool:
    """Any text holds a very short name by chance."""
    return name in (re.findall(r"\w+", text) if 0 < len(name) < 3 else text)
