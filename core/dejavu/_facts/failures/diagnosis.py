"""Whether a command went wrong, which part of it did, and of what kind the error is."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dejavu._facts.failures import classes, complaints, programs
from dejavu._facts.failures.classes import CLASSES, class_of
from dejavu._facts.failures.complaints import Complaint
from dejavu._facts.failures.programs import ACT, CHECKS, LOOK
from dejavu._facts.failures.shell import Part
from dejavu._sources.runs import Run

_SHELLS = ("sh", "bash", "zsh", "dash", "(eval)")
_TIMED_OUT_CODE = 124
_EXCERPT_CHARS = 600
_SOUGHT_CHARS = 40
_QUOTING_LINES = 5
_FILE_ENDING = re.compile(r"\.([a-z]{1,6})(?::\d|\(\d|\", line )")
_NAMED_LINTER = re.compile(r" \((?!typecheck)[a-z][a-z0-9_]+\)$|:\d+:\d+: [A-Z]+\d{3,4} ")
_OF_A_TYPE_CHECKER = re.compile(r"error TS\d|\.pyi?:\d+(?::\d+)?(?::| -) error: ")
_PYTHON_FRAME = re.compile(r'^ *File "([^"\n]+)", line \d+', re.M)
_INSTALLED = re.compile(r"[/\\](?:site|dist)-packages[/\\]([a-z]\w+)[/\\]")
#: A compiler's "invalid argument" is not about the command line.
_NOT_OF_SOURCE = (classes.USAGE, classes.GIT_STATE, "configuration", "timeout", "database", classes.TEST_FAILURE)
_SOUNDS_FINE = re.compile(
    r"ok\b|PASS|\? |\$ |> |hint:|warning|go: downloading|\^C|nothing to commit|KeyboardInt|\W*$", re.I
)
_NOTHING_STAGED = re.compile(r"no changes added to commit|nothing (?:added )?to commit")
_COMMITTED = re.compile(r" [0-9a-f]{7,40}\] | files? changed|^ok\b", re.M)
_UNMET = re.compile(r"expect|\bwant|\bgot\b|\d fail(?:ed|ing|ure)|tests? fail", re.I)
_CAUSES = (complaints.DIAGNOSTIC, complaints.TEST_DETAIL, complaints.EXCEPTION, complaints.VERDICT, complaints.TALLY)


@dataclass(frozen=True, slots=True)
class Diagnosis:
    part: Part
    #: The error lines, the most telling first.
    lines: list[str]
    failure_class: str
    concept: str
    category: str
    #: The output around the first error line. Many tools quote the source line there.
    excerpt: str


def diagnose(run: Run, parts: Sequence[Part], mask: Callable[[str], str]) -> Diagnosis | None:
    """None if nothing went wrong: it passed, or its exit status was an answer, such as grep's to no match."""
    suspects = list(parts) if run.failed else _unwatched(parts)
    if not suspects:
        return None
    output = complaints.plain(run.output())
    last = next((part for part in reversed(parts) if part.program not in ("fi", "done", "}")), parts[-1])
    doers = [part for part in suspects if part.role != LOOK]
    # What `cat` and `grep` print may look like any error, so without a doer only a part's own complaint counts.
    is_certain = run.failed and bool(doers) and not _answers_with_status(last)
    found = _admitted(output, suspects, doers, is_certain, run.failed)
    if not found and run.failed and run.results[-1].exit_code == _TIMED_OUT_CODE:
        found = [Complaint(complaints.SENTENCE, f"{(doers or suspects)[-1].name} timed out")]
    is_guess = not found and is_certain and last.role != LOOK and not _SOUNDS_FINE.match(complaints.last_line(output))
    if not (found or is_guess):
        return None
    if (masked := mask(output)) != output:  # Masked whole, since a secret can span lines and be cut with one.
        output = masked
        found = _admitted(output, suspects, doers, is_certain, run.failed)
    if last.name == "git commit" and _NOTHING_STAGED.match(complaints.last_line(output)):
        found = []  # Its hooks passed, whatever they printed.
    found = found or [Complaint(complaints.SENTENCE, complaints.last_line(output))]
    named = _speaker(found[0].line, suspects)
    failure_class = _class(found, named or (doers or suspects)[-1], doers)
    part = named or _culprit(found[0], failure_class, _reached(doers or suspects, output))
    concept = _concept(found[0], failure_class, part, output)
    category = programs.CATEGORIES.get(concept) or ("tool" if concept == part.concept else "library")
    lines = [complaint.line for complaint in found]
    return Diagnosis(part, lines, failure_class, concept, category, _around(output, found[0]))


def _reached(parts: list[Part], output: str) -> list[Part]:
    """Nothing ran after a `git commit &&` that made no commit."""
    for at, part in enumerate(parts):
        is_heard = part.name == "git commit" and not any("q" in flag for flag in part.flags)
        if is_heard and part.follower == "&&" and not _COMMITTED.search(output):
            return parts[: at + 1]
    return parts


def _around(output: str, complaint: Complaint) -> str:
    at = max(0, output.find(complaint.line[:_SOUGHT_CHARS]))
    # A compiler quotes the source after its message, and what stands before that belongs to another error.
    start = at if complaint.shape == complaints.DIAGNOSTIC else max(0, at - _EXCERPT_CHARS)
    lines = output[start : at + len(complaint.line) + _EXCERPT_CHARS].split("\n")
    return "\n".join(lines[:_QUOTING_LINES] if complaint.shape == complaints.DIAGNOSTIC else lines)


def _unwatched(parts: Sequence[Part]) -> list[Part]:
    """The parts of a successful line whose failure would show only in the output."""
    return [
        part
        for part in parts[:-1]
        if (part.role in CHECKS or (part.role == ACT and part.concept != programs.SHELL)) and part.status_is_hidden
    ]


def _answers_with_status(part: Part) -> bool:
    return part.program in programs.ANSWERS_WITH_STATUS or part.name in ("git grep", "git diff", "gh pr checks")


def _admitted(output: str, suspects: list[Part], doers: list[Part], is_certain: bool, failed: bool) -> list[Complaint]:
    has_check = any(part.role in CHECKS for part in doers)
    asks_a_service = failed and suspects[-1].program in ("git", "gh") and not _answers_with_status(suspects[-1])
    admitted = []
    for complaint in complaints.complaints_in(output, is_certain or asks_a_service):
        if is_certain or asks_a_service:
            is_own = complaint.shape != complaints.PROGRAM or bool(class_of(complaint.line)) or len(suspects) == 1
        elif complaint.shape == complaints.LABELLED:
            is_own = bool(doers and (has_check or class_of(complaint.line)))
        else:
            is_own = complaint.shape in _CAUSES and (has_check or (bool(doers) and "Traceback (most" in output))
        if complaint.shape == complaints.SENTENCE and not is_own:  # It can explain a verdict, but is none itself.
            is_own = has_check and bool(class_of(complaint.line))
        if is_own or (complaint.shape == complaints.PROGRAM and _speaker(complaint.line, suspects)):
            admitted.append(complaint)
    return admitted


def _speaker(line: str, parts: list[Part]) -> Part | None:
    """The part that a line like `sed: …` or `zsh: command not found: go` is about."""
    label, has_label, rest = line.partition(":")
    label = label.rpartition("/")[2]
    if not has_label:
        return None
    words = {word.strip("'\"") for word in re.split(r"[\s:]+", rest) if not word.isdigit()}
    if label in _SHELLS:
        named = [part for part in parts if not words.isdisjoint(word.strip("'\"") for word in part.words)]
    else:
        named = [part for part in parts if part.program == label]
    return next((part for part in named if not words.isdisjoint(part.targets)), named[0] if named else None)


def _class(found: list[Complaint], part: Part, doers: list[Part]) -> str:
    shape, line = found[0]
    roles = {doer.role for doer in doers}
    if shape == complaints.VERDICT and line.endswith(("[build failed]", "[setup failed]")):
        return classes.COMPILE_ERROR
    if shape == complaints.VERDICT or (shape == complaints.TEST_DETAIL and not line.startswith("E ")):
        return classes.TEST_FAILURE  # A test's message quotes whatever it was given.
    if shape == complaints.DIAGNOSTIC and _NAMED_LINTER.search(line):
        return classes.LINT
    if named := class_of(line, _NOT_OF_SOURCE if shape == complaints.DIAGNOSTIC else ()):
        return named
    if shape == complaints.DIAGNOSTIC:
        return classes.LINT if roles & set(CHECKS) == {programs.LINT} and ".go:" not in line else classes.COMPILE_ERROR
    if shape in (complaints.EXCEPTION, complaints.TEST_DETAIL):
        return classes.TEST_FAILURE if re.match(r"E (?![\w.]+(?:Error|Exception)\b)", line) else classes.RUNTIME_ERROR
    later = next(filter(None, (class_of(complaint.line) for complaint in found[1:])), "")
    if part.role == programs.TEST and _UNMET.search(line):
        return later or classes.TEST_FAILURE
    return later or (classes.LINT if part.role == programs.LINT and shape == complaints.SENTENCE else classes.OTHER)


def _culprit(complaint: Complaint, failure_class: str, parts: list[Part]) -> Part:
    """Of several checks the one that best proves the error gone; of other commands the last that may have said it."""
    likely = [programs.LINT] if failure_class == classes.LINT else []
    if _OF_A_TYPE_CHECKER.search(complaint.line):
        likely = [programs.BUILD]
    for role in [*likely, programs.TEST, programs.BUILD, programs.LINT]:
        checks = [part for part in parts if part.role == role]
        if checks and failure_class not in (classes.GIT_STATE, classes.MERGE_CONFLICT):
            return checks[0]
    known = [part for part in parts if part.concept != programs.SHELL] or parts
    mentioned = [part for part in known if part.name.rpartition(" ")[2] in complaint.line.split()]
    return (mentioned or known)[-1]


def _concept(complaint: Complaint, failure_class: str, part: Part, output: str) -> str:
    if failure_class == classes.MISSING_COMMAND:
        is_the_program = part.program in re.split(r"[\s:/'\"]+", complaint.line)
        return part.concept if is_the_program and part.concept in programs.CATEGORIES else programs.SHELL
    if complaint.line.partition(":")[0].rpartition("/")[2] in _SHELLS:
        return programs.SHELL
    frames = _PYTHON_FRAME.findall(output) if complaint.shape == complaints.EXCEPTION else []
    if frames:
        library = _INSTALLED.search(frames[-1])
        return library[1] if library and failure_class != classes.MISSING_DEPENDENCY else "python"
    ending = _FILE_ENDING.search(complaint.line)
    if ending and not CLASSES[failure_class].is_environmental:
        return programs.CONCEPT_OF_ENDING.get(ending[1], part.concept)
    return part.concept
