"""Wording the commands and edits that lay between an error and the pass of its check."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from dejavu._base.credentials.detector import mask_secrets
from dejavu._base.model import Event
from dejavu._base.paths import below_home
from dejavu._base.text.inert import one_line
from dejavu._base.text.units import shorten
from dejavu._sessions.failures import programs
from dejavu._sessions.failures.classes import CLASSES, LINT, USAGE
from dejavu._sessions.failures.programs import CHECKS
from dejavu._sessions.failures.shell import Part
from dejavu._sources.tools import describe

if TYPE_CHECKING:
    from dejavu._features.mentor.lessons import Occurrence

#: A command, or the call that made an edit.
Change = Part | Event
MOST_STEPS = 10
_LINE_CHARS, _CODE_CHARS = 240, 80
#: Beyond this many changes the fix is lost among them, and wording them all would be wasted.
_MOST_CHANGES = 40
_OF_A_SANDBOX = ("permission", "network", "authentication", "other")
#: Besides the environmental classes, those that another way to call the program can mend.
_OF_THE_CALL = (USAGE, "configuration", "timeout", "missing-dependency", "version-conflict", "other")
_NAME = re.compile(r"\w{4,}")
_CODE = re.compile(r"(?!//|# |/?\*).*\w")
#: The lines that were removed at one place, and those added.
_Hunk = tuple[list[str], list[str]]


def safe_line(text: str) -> str:
    """History text as the graph may hold it. Masked before it is cut, since half a secret is not recognised."""
    return short_line(mask_secrets(text))


def short_line(masked: str) -> str:
    return shorten(one_line(masked), _LINE_CHARS)


def steps_of(
    occurrence: Occurrence, changes: list[Change], failed: Part, passed: Part, unconfined: bool, cwd: str
) -> list[str]:
    """Empty if the check passed with nothing changed. `unconfined`: only the pass ran outside the agent's sandbox."""
    failure_class = occurrence.failure_class
    if unconfined and failure_class in _OF_A_SANDBOX:
        return [f"run outside the sandbox: {safe_line(passed.text)}"]
    changes = [change for change in changes if _may_mend(change, failed, failure_class)]
    if failure_class == USAGE and passed.targets != failed.targets and passed.role in CHECKS:
        changes = []
    lines = _worded(changes[:_MOST_CHANGES], set(_NAME.findall(occurrence.description.lower())), cwd)
    if len(lines) > MOST_STEPS or len(changes) > _MOST_CHANGES:
        lines = [*lines[:MOST_STEPS], f"… {len(changes)} changes in all"]

    is_of_the_call = CLASSES[failure_class].is_environmental or failure_class in _OF_THE_CALL
    if passed.words[: passed.start + 1] != failed.words[: failed.start + 1]:  # Other variables, or another wrapper.
        matters = is_of_the_call or not lines
    else:
        matters = passed.role not in CHECKS or (is_of_the_call and not lines)
    if matters and (passed.text, passed.folder) != (failed.text, failed.folder):
        place = f"cd {passed.folder} && " if passed.folder not in ("", failed.folder) else ""
        lines.append(f"run as: {safe_line(place + passed.text)}")
    return lines


def _may_mend(change: Change, failed: Part, failure_class: str) -> bool:
    if not isinstance(change, Part):
        is_of_the_repository = failure_class == "git-state" or CLASSES[failure_class].is_environmental
        return not (is_of_the_repository and failed.program in ("git", "gh")) or ".git" in change.body
    if programs.tidies(change.program, change.name):
        return failure_class == LINT
    return failed.role not in CHECKS or change.name not in programs.BOOKKEEPING


def _worded(changes: list[Change], names: set[str], cwd: str) -> list[str]:
    """One step for each command and each file. `names` are the words of the error."""
    steps: dict[str, list[_Hunk] | None] = {}
    for change in changes:
        if isinstance(change, Part):
            steps.setdefault(safe_line(change.text), None)
            continue
        for path, hunks in _hunks_by_file(change):
            step = f"edit {safe_line(below_home(path, cwd))}"
            steps[step] = (steps.get(step) or []) + hunks
    return [step + _summary(hunks, names) if hunks else step for step, hunks in steps.items()]


def _hunks_by_file(call: Event) -> list[tuple[str, list[_Hunk]]]:
    use = describe(call.name, call.input)
    files: list[tuple[str, list[_Hunk]]] = [(path, []) for path in use.paths]
    hunks, is_open = files[0][1] if files else [], False
    for line in mask_secrets("\n".join(use.diff)).split("\n"):
        if line[:1] not in ("-", "+"):
            is_open = False
            hunks = next((own for path, own in files if line[:2] == "@@" and line.endswith(f": {path}")), hunks)
        elif code := one_line(line[1:]):
            if not is_open:
                hunks.append(([], []))
                is_open = True
            hunks[-1][line[0] == "+"].append(code)
    return files


def _summary(hunks: list[_Hunk], names: set[str]) -> str:
    """The changed line that has most to do with the error, and how much else changed."""

    def relevance(line: str) -> tuple[bool, int]:
        return bool(_CODE.match(line)), len(names.intersection(_NAME.findall(line.lower())))

    def best(lines: list[str], others: list[str]) -> str:
        return max((line for line in lines[:_MOST_CHANGES] if line not in others), key=relevance, default="")

    pairs = [(best(removed, added), best(added, removed)) for removed, added in hunks]
    old, new = max(pairs, key=lambda pair: max(map(relevance, pair)))
    counts = [sum(len(hunk[side]) for hunk in hunks) for side in (0, 1)]
    size = f" (+{counts[1]} -{counts[0]} lines)" * (max(counts) > 1)
    if not (old and new):
        return f": {'add' if new else 'remove'} `{shorten(new or old, _CODE_CHARS)}`{size}" if old or new else size
    same = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), 0)
    if same > _CODE_CHARS // 2:
        old, new = ("…" + line[same - _CODE_CHARS // 4 :] for line in (old, new))
    return f": `{shorten(old, _CODE_CHARS)}` → `{shorten(new, _CODE_CHARS)}`{size}"
