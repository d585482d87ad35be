"""The changes that OpenCode and Kilo store with the result of a tool that edits."""

from __future__ import annotations

from collections.abc import Iterator

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.diffs import FileEdit
from dejavu._sources.file_records import Excerpt, FileRecord, numbered_hunks
from dejavu._sources.recorded import edit_in
from dejavu._sources.targets import target_of


def edits_made(arguments: object, metadata: Json) -> list[FileEdit]:
    """Empty unless each of the files has its diff."""
    named = target_of(arguments) or ""
    files = list(map(fields_of, items_of(metadata.get("files")))) or [metadata]
    edits = [_edit(file, named if len(files) == 1 else "") for file in files]
    return [edit for edit in edits if edit] if all(edits) else []


def files_recorded(arguments: object, metadata: Json) -> Iterator[FileRecord]:
    """Its diffs lack the indentation that their lines share. Some releases keep the whole text too."""
    named = target_of(arguments) or ""
    files = list(map(fields_of, items_of(metadata.get("files")))) or [metadata | fields_of(metadata.get("filediff"))]
    for file in files:
        if edit := _edit(file, named if len(files) == 1 else ""):
            before, after = file.get("before"), file.get("after")
            yield FileRecord(
                edit.path,
                before=Excerpt(before) if isinstance(before, str) and before else None,
                after=after if isinstance(after, str) and edit.action != "delete" else None,
                hunks=numbered_hunks(text_of(file.get("diff") or file.get("patch"))),
                is_for_screen=True,
            )


def _edit(file: Json, named: str) -> FileEdit | None:
    path = named or text_of(file.get("filePath") or file.get("file"))
    edit = edit_in(path, text_of(file.get("diff") or file.get("patch"))) if path else None
    if edit and (file.get("type") == "delete" or file.get("status") == "deleted"):
        return edit._replace(action="delete")
    if edit and (target := text_of(file.get("movePath"))):
        return edit._replace(path=target, moved_from=path)
    return edit
