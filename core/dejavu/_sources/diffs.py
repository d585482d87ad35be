"""A change to one file, and the notations in which agents write one."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

#: `write` gives the whole file, whether or not there was one, so what it removed is unknown.
Action = Literal["edit", "write", "delete"]

#: Comparing longer texts line by line takes noticeable time, so they show as all removed, then all added.
_MAX_DIFF_LINES = 2000
_PATCH_ACTIONS: dict[str, Action] = {"*** Add File": "write", "*** Update File": "edit", "*** Delete File": "delete"}
_SEARCH_MARK = re.compile(r"(?:<{3,9}|-{3,9}) SEARCH>?")
_DIVIDER_MARK = re.compile(r"={3,9}")
_REPLACE_MARK = re.compile(r"(?:>{3,9}|\+{3,9}) REPLACE")
_HUNK_START = re.compile(r"^@@ -(\d{1,9})(?:,\d{1,9})? \+(\d{1,9})", re.M)
_LINE_HINT = re.compile(r":(?:start|end)_line: ?\d+|-{7}")


class FileEdit(NamedTuple):
    #: As the call names it, so it may be relative to the session's folder: see `edits.absolute_path`.
    path: str
    action: Action
    #: Lines that start with `+`, `-` or a space, and `@@` between hunks. Empty if the call does not give the text.
    diff: tuple[str, ...] = ()
    moved_from: str = ""
    #: A shell saved it from a here-document, which stands even if a later command of the same call fails.
    is_saved_by_shell: bool = False
    #: For each hunk, the numbers of its first line before and after. Only if the agent recorded them: a model's own
    #: numbers are often wrong.
    starts: tuple[tuple[int, int], ...] = ()

    @property
    def added(self) -> list[str]:
        return [line[1:] for line in self.diff if line.startswith("+")]

    @property
    def removed(self) -> list[str]:
        return [line[1:] for line in self.diff if line.startswith("-")]


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def starts_in(diff: str) -> tuple[tuple[int, int], ...]:
    return tuple((int(old), int(new)) for old, new in _HUNK_START.findall(diff))


def written(path: str, lines: Iterable[str]) -> FileEdit:
    return FileEdit(path, "write", tuple(f"+{line}" for line in lines))


def compare(old: str, new: str) -> list[str]:
    return _compare_lines(lines_of(old), lines_of(new))


def joined_hunks(hunks: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """One diff of several, with `@@` between them."""
    return tuple(line for hunk in hunks for line in ("@@", *hunk))[1:]


def _compare_lines(before: list[str], after: list[str]) -> list[str]:
    if before and after and len(before) + len(after) <= _MAX_DIFF_LINES:
        changes = list(difflib.unified_diff(before, after, lineterm=""))[3:]
        return ["@@" if line.startswith("@@") else line for line in changes]
    return [f"-{line}" for line in before] + [f"+{line}" for line in after]


def parse_patch(lines: Sequence[str]) -> list[FileEdit]:
    """The notation of `apply_patch`."""
    edits = []
    starts = [at for at, line in enumerate(lines) if line.partition(": ")[0] in _PATCH_ACTIONS]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        heading, _, path = lines[start].partition(": ")
        moved_from = ""
        diff: list[str] = []
        blanks = 0  # An empty line within a hunk is context that lacks its space.
        for line in lines[start + 1 : end]:
            if line.startswith("*** End Patch"):
                break
            if line.startswith("*** Move to: "):
                moved_from = path
                path = line.partition(": ")[2]
            elif line.startswith(("+", "-", " ", "@@")) and (diff or line != "@@"):
                diff += [" "] * blanks + [line]
            blanks = blanks + 1 if diff and not line and heading == "*** Update File" else 0
        edits.append(FileEdit(path.strip(), _PATCH_ACTIONS[heading], tuple(diff), moved_from.strip()))
    return edits


def parse_unified(lines: Sequence[str]) -> list[FileEdit]:
    """A unified diff. Hunks before any file's header have the path ""."""
    edits = []
    starts = [at for at in range(len(lines) - 1) if lines[at][:4] == "--- " and lines[at + 1][:4] == "+++ "]
    if not starts:
        diff = _hunks(lines)
        return [FileEdit("", "edit", diff)] if diff else []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        old = lines[start][4:].partition("\t")[0].removeprefix("a/")
        new = lines[start + 1][4:].partition("\t")[0].removeprefix("b/")
        diff = _hunks(lines[start + 2 : end])
        if new == "/dev/null":
            edits.append(FileEdit(old, "delete", diff))
        else:
            edits.append(FileEdit(new, "write" if old == "/dev/null" else "edit", diff))
    return edits


def _hunks(lines: Sequence[str]) -> tuple[str, ...]:
    first = next((at for at, line in enumerate(lines) if line.startswith("@@")), len(lines))
    kept = (line for line in lines[first + 1 :] if line.startswith(("+", "-", " ", "@@")))
    return tuple("@@" if line.startswith("@@") else line for line in kept)


def parse_search_blocks(lines: Sequence[str]) -> list[str]:
    """The diff that SEARCH and REPLACE blocks stand for."""
    diff: list[str] = []
    before: list[str] = []
    after: list[str] = []
    filling: list[str] | None = None
    for line in lines:
        if _SEARCH_MARK.fullmatch(line):
            before = []
            after = []
            filling = before
        elif filling is before and _DIVIDER_MARK.fullmatch(line):
            filling = after
        elif filling is after and _REPLACE_MARK.fullmatch(line):
            diff += ["@@", *_compare_lines(before, after)]
            filling = None
        elif filling is not None and (before or after or not _LINE_HINT.fullmatch(line)):
            filling.append(line)
    return diff[1:]
