"""A change to one file, from the diff or the texts that an agent stored after making it."""

from __future__ import annotations

from dejavu._sources.diffs import FileEdit, compare, lines_of, starts_in
from dejavu._sources.file_records import Excerpt, FileRecord
from dejavu._sources.sink import Sink


def edit_in(path: str, diff: str) -> FileEdit | None:
    """None if the unified diff has no hunk."""
    lines = lines_of(diff)
    first = next((at for at, line in enumerate(lines) if line.startswith("@@")), None)
    if first is None:
        return None
    kept = (line or " " for line in lines[first + 1 :] if line[:1] in "+- " or line.startswith("@@"))
    changes = ["@@" if line.startswith("@@") else line for line in kept]
    while changes and changes[-1] == " ":
        changes.pop()
    is_new = lines[first].startswith(("@@ -0,0 ", "@@ -1,0 ")) and all(line.startswith("+") for line in changes)
    return FileEdit(path, "write" if is_new else "edit", tuple(changes), starts=starts_in(diff))


def tell_rewrite(sink: Sink, call_id: str, path: str, before: str, after: str) -> None:
    """A call wrote a whole file over an earlier text. Only the lines that differ are its work."""
    diff = tuple(compare(before, after))
    sink.edited(call_id, [FileEdit(path, "edit", diff)] if diff else [])
    if sink.wants_files:
        sink.found(call_id, FileRecord(path, Excerpt(before, is_exact=False), after))
