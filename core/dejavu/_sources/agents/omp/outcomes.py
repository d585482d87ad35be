"""What omp records of an edit, and of the end of a command in the background."""

from __future__ import annotations

import re

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.diffs import FileEdit
from dejavu._sources.late_records import LateRecords

_NUMBERED = re.compile(r"([-+ ]) *\d+[| ](.*)")
_EXITED = re.compile(r"^Command exited with code (-?\d{1,9})$", re.MULTILINE)
_CUT_SHORT = re.compile(r"^\[?Command (?:timed out|aborted|cancelled)", re.MULTILINE)
_JOB = re.compile(r"^(?:── Job (\S+)[^\n]*──|Background job (\S+) has completed\.[^\n]*)\n", re.MULTILINE)


def edits_made(details: Json) -> list[FileEdit]:
    """A call may name lines only by their hashes, and may fail for some of its files."""
    files = map(fields_of, items_of(details.get("perFileResults")) or [details])
    return [_edit(file) for file in files if text_of(file.get("path")) and "diff" in file and not file.get("isError")]


def _edit(file: Json) -> FileEdit:
    lines = map(_NUMBERED.fullmatch, text_of(file["diff"]).splitlines())
    diff = tuple(line[1] + line[2] if line else "@@" for line in lines)
    path = text_of(file.get("move")) or file["path"]
    source = text_of(file.get("sourcePath")) or file["path"]
    edit = FileEdit(path, "edit", diff, "" if source == path else source)
    if file.get("op") == "delete":
        return edit._replace(action="delete")
    return edit._replace(action="write") if file.get("op") == "create" else edit


def tell_delivered(late: LateRecords, notice: str) -> None:
    pieces = _JOB.split(notice.rstrip().removesuffix("</system-notice>"))
    for one_of_several, only, output in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        _tell_end(late, one_of_several or only, output, bool(_CUT_SHORT.search(output)))


def tell_awaited(late: LateRecords, details: Json) -> None:
    for job in map(fields_of, items_of(details.get("jobs"))):
        if job.get("status") in ("completed", "failed"):
            output = text_of(job.get("errorText") or job.get("resultText"))
            _tell_end(late, text_of(job.get("id")), output, job["status"] == "failed")


def _tell_end(late: LateRecords, job: str, output: str, failed: bool) -> None:
    codes = _EXITED.findall(output)
    late.ended(job, output.strip(), int(codes[-1]) if codes else None if failed else 0)
