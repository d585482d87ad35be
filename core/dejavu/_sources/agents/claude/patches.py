"""The changes that Claude Code records beside the result of an Edit or a Write."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.diffs import FileEdit, lines_of, written

_TEXTS = ("originalFile", "oldString", "newString", "content")
_MOST_TABS = 40


def recorded_edits(details: Json) -> list[FileEdit] | None:
    """None if the result does not tell, so that the call must."""
    path = text_of(details.get("filePath"))
    if not path or "structuredPatch" not in details:
        return None
    content = details.get("content")
    diff: list[str] = []
    for hunk in items_of(details["structuredPatch"]):
        lines = map(text_of, items_of(fields_of(hunk).get("lines")))
        diff += ["@@", *(line.removesuffix("\r") for line in lines if line.startswith(("+", "-", " ")))]
    if isinstance(content, str) and details.get("type") == "create":
        return [written(path, lines_of(content))]
    if diff[1:]:
        return [FileEdit(path, "edit", _with_tabs(diff[1:], details), starts=_starts(details))]
    return [] if isinstance(content, str) and content == details.get("originalFile") else None


def _starts(details: Json) -> tuple[tuple[int, int], ...]:
    pairs = (
        (hunk.get("oldStart"), hunk.get("newStart")) for hunk in map(fields_of, items_of(details["structuredPatch"]))
    )
    return tuple((old, new) for old, new in pairs if isinstance(old, int) and isinstance(new, int))


def _with_tabs(diff: list[str], details: Json) -> tuple[str, ...]:
    """The patch is made for the screen, with two spaces for each tab that a line starts with."""
    text = "\n" + "\n".join(text_of(details.get(key)) for key in _TEXTS)
    if "\n\t" not in text:
        return tuple(diff)
    known = set(lines_of(text))
    return tuple(line if line[1:] in known else line[0] + _tabbed(line[1:], known) for line in diff)


def _tabbed(line: str, known: set[str]) -> str:
    """Spaces may follow the tabs, which only the file's own lines can show."""
    most = (len(line) - len(line.lstrip(" "))) // 2
    forms = ["\t" * tabs + line[2 * tabs :] for tabs in range(min(most, _MOST_TABS), -1, -1)]
    return next((form for form in forms if form in known), forms[0])
