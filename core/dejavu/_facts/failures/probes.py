"""Failures that say nothing of the work: experiments, mistyped calls, and runs against other code."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dejavu._facts.failures import classes, programs
from dejavu._facts.failures.attempts import FailedRun
from dejavu._facts.failures.complaints import plain, says_tests_failed
from dejavu._facts.failures.covers import WRONG_FOLDER
from dejavu._facts.failures.programs import ACT, CHECKS, LOOK
from dejavu._facts.failures.shell import Part

IS_PROSE = re.compile(r"\.(?:mdx?|rst|adoc)$|(?:^|/)(?:README|CHANGELOG|LICENSE|NOTES)[^/]*$", re.I)
IS_SCRATCH = re.compile(r"(?:/private)?/(?:tmp|var/folders)/")
_NAMED_AS_SCRATCH = re.compile(r"(?:^|[/_.${-])(?:te?mp|tmpdir|scratch|debug|repro|probe)(?:$|[/_.}\d-])", re.I)
_MEANT_TO_FAIL = re.compile(r"(?:/|--)(?:non-?existent|does-?not-?exist|bogus)\b")
#: What somebody waits for, unlike a command that was run to see what it does.
_DELIVERS = re.compile(
    r"git (?:commit|push|pull|merge|rebase|cherry-pick)$|gh (?:pr|release) (?:create|merge)$|docker build$"
    r"|(?!git |gh ).*\b(?:deploy|publish|release|migrate|install|sync|apply)\b"
)
#: The command did not get as far as the work: it was called wrongly, or the agent's own limits stopped it.
_OF_THE_CALL = (classes.USAGE, classes.MISSING_COMMAND, "permission")
_NOTHING_TO_DO = re.compile(
    r"nothing (?:added )?to commit|no changes added|already exists|no \w+ in progress|did not match any|no packages"
    r"|no (?:tests?|test files|go files|files|workspaces|projects|inputs)\b.{0,20}(?:found|match|to \w+)"
    r"|does not contain recipe|(?:script|command|task) \S+ not found|did you mean \"|command timed out|^\S+(?: \S+)? "
    r"timed out$|^(?:\(eval\)|zsh|bash|sh):|^pattern \S+: |\[setup failed\]",
    re.I,
)
_OLD_COMMIT = re.compile(r"[0-9a-f]{7,40}$|.*[~^]\d*$")
_OF_RUNNING = (classes.RUNTIME_ERROR, classes.TEST_FAILURE)


class Checkout:
    """Whether the work is put aside, as it is to see if a test failed before it."""

    def __init__(self) -> None:
        self.is_other = False

    def follow(self, part: Part) -> None:
        if part.name.startswith("git stash") and part.role != LOOK:
            self.is_other = part.name in ("git stash", "git stash push", "git stash save")
        elif part.name in ("git checkout", "git switch", "git restore"):
            is_from_a_branch = "--" in part.words and part.words[part.words.index("--") - 1] not in ("checkout", "HEAD")
            is_old = any(map(_OLD_COMMIT.match, part.targets)) or (is_from_a_branch and part.name == "git checkout")
            self.is_other = is_old and "-b" not in part.flags and "-c" not in part.flags
        elif part.name == "git bisect":
            self.is_other = "reset" not in part.targets
        elif part.name == "git commit":
            self.is_other = False


def delivers(part: Part) -> bool:
    return part.role == ACT and bool(_DELIVERS.match(part.name))


def is_probe(failure: FailedRun, rest: Sequence[Part], cwd: str) -> bool:
    """`rest` is what follows on its line."""
    part = failure.attempt.part
    kind = failure.diagnosis.failure_class
    error = failure.diagnosis.lines[0]
    is_of_source = kind in classes.OF_THE_SOURCE
    if part.role == LOOK or kind in _OF_THE_CALL or _is_scratch(part, cwd):
        return True
    if kind != classes.TEST_FAILURE and _NOTHING_TO_DO.search(error):
        return True
    if not is_of_source and (kind == "missing-file" or WRONG_FOLDER.search(error)):
        return True
    run = failure.attempt.run
    if part.role == programs.TEST and not run.failed and not says_tests_failed(plain(run.output())):
        return True  # Behind a pipe, with neither a status nor the runner's verdict, it may have passed.
    if part.role not in CHECKS:
        return not delivers(part) and (part.is_inline_script or not (is_of_source and _is_the_projects(part)))
    # In `cargo build && ./app`, such an error is more likely the app's.
    runs_more = any(other.role == ACT and other.program not in ("git", "gh", "tee") for other in rest)
    return runs_more and part.role != programs.TEST and (not is_of_source or kind in _OF_RUNNING)


def is_scratch_path(path: str, cwd: str) -> bool:
    return bool(IS_SCRATCH.match(path)) and not (cwd and path.startswith(cwd + "/"))


def _is_scratch(part: Part, cwd: str) -> bool:
    # A build's other words may be where it puts its output.
    paths = [part.folder] if part.role == programs.BUILD else [part.folder, part.words[part.start], *part.targets]
    if part.program == "git" and "-C" in part.words[:-1]:
        paths.append(part.words[part.words.index("-C") + 1].strip("'\""))
        if "$" in paths[-1]:
            return True
    if any(_MEANT_TO_FAIL.search(word) for word in part.words if "/" in word or word.startswith("--")):
        return True
    if part.role == ACT and any(_NAMED_AS_SCRATCH.search(path.removeprefix(cwd)) for path in paths):
        return True
    return "$" in part.folder or any(is_scratch_path(path + "/", cwd) for path in paths)


def _is_the_projects(part: Part) -> bool:
    """A script or a task, rather than a tool that was asked something."""
    if not {"-c", "-e", "--eval", "eval"}.isdisjoint(part.words):
        return False
    return part.program in programs.TASK_RUNNERS or part.program in programs.INTERPRETERS or "." in part.program
