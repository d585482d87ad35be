"""What proves that a failure is gone. A run that only may have shown it is for `doubts.py`."""

from __future__ import annotations

import re

from dejavu._base.text.matching import word_set
from dejavu._facts.failures import classes, programs
from dejavu._facts.failures.attempts import Attempt, FailedRun
from dejavu._facts.failures.complaints import plain
from dejavu._facts.failures.programs import CHECKS
from dejavu._facts.failures.shell import Part, parts_of
from dejavu._sources.runs import Run

WRONG_FOLDER = re.compile(
    r"main module|go\.mod file not found|Cargo\.toml|package\.json|[Nn]o makefile|no POM|pyproject|[Nn]o justfile"
)
_MOST_TARGETS = 50
_EDGE_CHARS = 4000
_EVERYTHING = frozenset((".", "..."))
#: A run without these includes what they pick. With any other scope it may be another project or variant.
_NARROWING = word_set(
    "--filter -F --package -p --test --lib --doc --bins --no-run -short --changed --onlyChanged --shard --ignore "
    "--deselect --exclude -skip --skip --testPathIgnorePatterns"
)
_NOTHING_RAN = re.compile(r"no tests (?:to run|ran)|collected 0 items|No projects matched|No test(?:s| files) found")
_SOMETHING_RAN = re.compile(r"^ok +\t[^\[\n]*$|\b[1-9]\d{0,9} pass", re.M)
_SOUNDS_PASSED = re.compile(r"^(?:ok|OK|PASS)\b|\b[1-9]\d{0,9} pass|\b0 (?:issues|errors)|tests passed|# fail 0", re.M)
_SOUNDS_FAILED = re.compile(r"^FAIL|\b[1-9]\d{0,9} (?:fail|errors?\b)|ELIFECYCLE|(?i:exit(?: code)?)[=: ]+[1-9]", re.M)
_FILTERED = re.compile(r"\|\s*(?:[ef]?grep|rg|wc|awk|sed)\b(?! -v )")
_SWITCH = re.compile(r"(?!CI=|\w*(?:COLOR|DEBUG|VERBOSE))\w+=(?:1|true)")
_ECHOED = re.compile(r"^[$>] (\S.{0,300})$", re.M)


def shows_gone(attempt: Attempt, part: Part, failure: FailedRun) -> bool:
    """Whether this pass shows that the error is gone. `part` is the attempt's, or one that its task ran."""
    failed = failure.attempt
    kind = failure.diagnosis.failure_class
    if part is not attempt.part:
        return kind in classes.OF_THE_SOURCE and covers(part, failed.part) and not _may_skip(part, failure)
    if covers(part, failed.part):
        return not _may_skip(part, failure) and _was_seen(attempt, attempt.run.command == failed.run.command)
    if attempt.changes > failed.changes:
        return False
    # With nothing else changed, wrong arguments are mended by nearly the same ones, and a wrong folder by another.
    if kind == classes.USAGE:
        return not set(part.targets).isdisjoint(failed.part.targets)
    is_elsewhere = not failed.part.folder and part.role in CHECKS and part.filters == failed.part.filters
    return is_elsewhere and bool(part.folder and WRONG_FOLDER.search(failure.diagnosis.lines[0]))


def covers(part: Part, failed: Part) -> bool:
    """Whether one command runs all that another did."""
    # A shell may have stayed where an earlier `cd` led, but not outside the project.
    is_within = part.folder == failed.folder or _is_below(failed.folder, part.folder)
    if part.name != failed.name or not (is_within or (not part.folder and not failed.folder.startswith("/"))):
        return False
    if part.role not in CHECKS:
        return sorted(part.targets) == sorted(failed.targets) and part.filters in ([], failed.filters)
    scope, failed_scope = set(part.scope), set(failed.scope)
    if not (scope <= failed_scope and all(option.partition("=")[0] in _NARROWING for option in failed_scope - scope)):
        return False
    if part.filters and part.filters != failed.filters and not _is_wider(part.filters, failed.filters):
        return False
    mine = [_as_folder(target) for target in part.targets[:_MOST_TARGETS]]
    theirs = [_as_folder(target) for target in failed.targets[:_MOST_TARGETS]]
    if not mine or not _EVERYTHING.isdisjoint(mine):
        return True
    return bool(theirs) and all(any(path == own or _is_below(path, own) for own in mine) for path in theirs)


def commands_within(attempt: Attempt) -> list[Part]:
    """The checks that a task runner says it ran, as npm does with `> vitest run`."""
    part = attempt.part
    if part.program not in programs.TASK_RUNNERS or part.role not in CHECKS:
        return []
    if part.targets or part.filters or part.scope or not _was_seen(attempt):
        return []
    lines = _ECHOED.findall(plain(attempt.run.results[0].text[:_EDGE_CHARS]))[:_MOST_TARGETS]
    parts = (inner for line in lines for inner in parts_of(line, "", part.folder))
    return [inner for inner in parts if inner.role in CHECKS and not inner.status_is_hidden]


def ran_nothing(run: Run) -> bool:
    summary = run.results[-1].text[-_EDGE_CHARS:]
    return bool(_NOTHING_RAN.search(summary)) and not _SOMETHING_RAN.search(summary)


def _may_skip(part: Part, failure: FailedRun) -> bool:
    """A variable such as `E2E=1` may have switched on the very test that failed."""
    failed = failure.attempt.part
    dropped = set(failed.words[: failed.start]).difference(part.words[: part.start])
    return failure.diagnosis.failure_class == classes.TEST_FAILURE and any(map(_SWITCH.fullmatch, dropped))


def _was_seen(attempt: Attempt, showed_the_error: bool = False) -> bool:
    """Behind a pipe, tests must say that they passed, unless the same line showed their error before.

    Other checks may be silent, if we would have heard them.
    """
    part = attempt.part
    if not part.status_is_hidden or part.role not in CHECKS:
        return True
    summary = plain(attempt.run.output()[-_EDGE_CHARS:])
    if _SOUNDS_FAILED.search(summary):
        return False
    is_muffled = ">" in part.words or "&>" in part.words or _FILTERED.search(attempt.run.command)
    return showed_the_error or bool(_SOUNDS_PASSED.search(summary)) or not (part.role == programs.TEST or is_muffled)


def _is_wider(filters: list[str], failed: list[str]) -> bool:
    """`Prune` picks all that `PruneWinter` does, and `A|B` all that `A` does."""
    if len(filters) != 1 or len(failed) != 1 or "not " in failed[0]:
        return False
    names = [name for name in filters[0].split("|") if name.isidentifier()]
    return all(any(name in picked for name in names) for picked in re.split(r"\|| or ", failed[0]))


def _as_folder(target: str) -> str:
    return target.removeprefix("./").removesuffix("/...").rstrip("/") or "."


def _is_below(path: str, folder: str) -> bool:
    return bool(folder) and path.startswith((folder + "/", folder + "::"))
