"""The changes that Droid stores as the result of an edit or a patch."""

from __future__ import annotations

from dejavu._base.model import Json
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.decoding import parsed_if_json
from dejavu._sources.diffs import FileEdit, lines_of, written
from dejavu._sources.late_records import LateRecords
from dejavu._sources.recorded import edit_in
from dejavu._sources.sink import Sink

_SIGNS = {"added": "+", "removed": "-"}


def tell_edits(sink: Sink, late: LateRecords, call_id: str, output: str) -> None:
    """A patch succeeds if it does for any of its files. An edit lists the changed lines and those around them."""
    if '"display_operation"' not in output and '"diffLines"' not in output:
        return
    result = fields_of(parsed_if_json(output))
    if files := [file for file in map(fields_of, items_of(result.get("files"))) if "display_operation" in file]:
        sink.edited(call_id, [_edit(file) for file in files if text_of(file.get("file_path")) and "error" not in file])
    elif lines := list(map(fields_of, items_of(result.get("diffLines")))):
        changes = (_SIGNS.get(text_of(line.get("type")), " ") + text_of(line.get("content")) for line in lines)
        late.edited(call_id, "\n".join(["@@", *changes]))


def _edit(file: Json) -> FileEdit:
    path = file["file_path"]
    if file["display_operation"] == "create":
        return written(path, lines_of(text_of(file.get("content"))))
    if file["display_operation"] == "delete":
        return FileEdit(path, "delete")
    edit = edit_in(path, text_of(file.get("diff"))) or FileEdit(path, "edit")
    target = text_of(file.get("moved_to"))
    return edit._replace(path=target, moved_from=path) if target else edit
