"""The text of files as Claude Code records it: beside a result, with LF for CRLF, and exactly in its file history."""

from __future__ import annotations

import os
import re

from dejavu._base.model import Json
from dejavu._base.times import from_stored
from dejavu._sources.agents.claude import projects_of
from dejavu._sources.content import fields_of, items_of, text_of
from dejavu._sources.file_records import Backup, Excerpt, FileRecord, Hunk, Replacement, complete, hunk_of
from dejavu._sources.files import stem
from dejavu._sources.sink import Sink

_BACKUP_NAME = re.compile(r"[0-9a-f]{8,64}@v\d{1,9}")


def record_in(details: Json) -> FileRecord | None:
    if details.get("type") == "text":
        return _read(fields_of(details.get("file")))
    path = text_of(details.get("filePath"))
    if not path or "structuredPatch" not in details:
        return None
    original, content, old = details.get("originalFile"), details.get("content"), details.get("oldString")
    is_new = details.get("type") == "create" or old == ""
    everywhere = details.get("replaceAll") is True
    replacement = Replacement(text_of(old), text_of(details.get("newString")), everywhere, takes_line_end=True)
    return FileRecord(
        path,
        # An empty original also stands for one that was too long to keep.
        before=Excerpt(original, is_exact=False) if isinstance(original, str) and original else None,
        after=content if isinstance(content, str) else None,
        is_new=is_new,
        hunks=complete([_hunk(fields_of(hunk)) for hunk in items_of(details["structuredPatch"])]),
        is_for_screen=True,
        replacement=replacement if isinstance(old, str) else None,
    )


def _read(file: Json) -> FileRecord | None:
    path, content = text_of(file.get("filePath")), file.get("content")
    first, count, total = (file.get(key) for key in ("startLine", "numLines", "totalLines"))
    if not (isinstance(content, str) and isinstance(first, int) and isinstance(count, int) and path):
        return None
    if content.count("\n") + 1 != count or file.get("truncatedByTokenCap") or "... [truncated]" in content:
        return FileRecord(path)
    start = max(0, first - 1)
    reaches_end = start + count == total
    return FileRecord(path, Excerpt(content if reaches_end else content + "\n", start, reaches_end, is_exact=False))


def _hunk(hunk: Json) -> Hunk | None:
    first, old_count, new_count = (hunk.get(key) for key in ("oldStart", "oldLines", "newLines"))
    if not (isinstance(first, int) and isinstance(old_count, int) and isinstance(new_count, int)):
        return None
    return hunk_of(first, old_count, new_count, list(map(text_of, items_of(hunk.get("lines")))))


def tell_backups(sink: Sink, record: Json) -> None:
    """A file's first backup is made as it is edited, and later ones at a prompt. Snapshots repeat them all."""
    session = sink.session
    folder = os.path.join(os.path.dirname(projects_of(session)), "file-history", stem(session.locator))
    tracked = fields_of(fields_of(record.get("snapshot")).get("trackedFileBackups"))
    for path, stored in (tracked or {text_of(record.get("trackingPath")): record.get("backup")}).items():
        backup = fields_of(stored)
        if path and _BACKUP_NAME.fullmatch(name := text_of(backup.get("backupFileName"))):
            time = from_stored(backup.get("backupTime"))
            sink.backed_up(Backup(path, time, os.path.join(folder, name), backup.get("version") == 1))
