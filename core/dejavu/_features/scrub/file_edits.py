"""Scrubbing a file as a stream. Only a line that changes is written anew."""

from __future__ import annotations

import hashlib
import io
import os
from collections.abc import Iterator

from dejavu._base.disk import stamp_of
from dejavu._base.errors import UnreadableError
from dejavu._features.scrub.editing import Editor, parse, serialise
from dejavu._features.scrub.edits import IN_BROKEN_LINE, PlannedEdit, changed_since
from dejavu._features.scrub.streams import compression_of, content_chunks, line_runs, packed
from dejavu._sources.content import fields_of
from dejavu._sources.scrubbing import DOCUMENT, TEXT, Dropper

_BYTE_ORDER_MARK = "\ufeff".encode()


class FileRewrite(PlannedEdit):
    #: The number of the first line that is not JSON; 0 if all are.
    broken_line = 0
    #: The file's version, and the digest of its new content, when the edit was planned.
    stamp = 0
    digest = b""
    #: Which file it is, and how many names (hard links) that has.
    inode = (0, 0)
    names = 1
    _is_planning = False

    def plan(self) -> None:
        """Raises `OSError` or `UnreadableError`."""
        info = os.stat(self.path)
        self.stamp = stamp_of(info)
        self.inode = info.st_dev, info.st_ino
        self.names = info.st_nlink
        self._is_planning = True
        digest = hashlib.sha256()
        for run in self._new_content():
            digest.update(run)
        self.digest = digest.digest()
        self._is_planning = False

    def new_bytes(self) -> Iterator[bytes]:
        """What to write. Raises at the end if that is not what was planned."""
        return packed(self._checked_content(), compression_of(self.path))

    def _checked_content(self) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for run in self._new_content():
            digest.update(run)
            yield run
        if digest.digest() != self.digest:
            raise changed_since(self.path)

    def _new_content(self) -> Iterator[bytes]:
        editor, dropper = self.tools()
        dropped = self.job.dropped
        holder = self.holder
        if dropped and holder.mention and dropped.copies.mentions(holder.mention):
            yield self._emptied(editor.placeholder)
        elif holder.form == DOCUMENT:
            yield self._record(b"".join(content_chunks(self.path)), 1, editor, dropper)
        else:
            yield from self._lines(editor, dropper)
        if self._is_planning:
            self.pattern_lines = editor.pattern_lines

    def _lines(self, editor: Editor, dropper: Dropper | None) -> Iterator[bytes]:
        number = 0
        is_text = self.holder.form == TEXT
        checks_all = self._is_planning and self.path == self.job.transcript and not is_text
        for run in line_runs(content_chunks(self.path)):
            if not (checks_all or editor.may_change(run)):
                number += run.count(b"\n")
                yield run
                continue
            lines = []
            for line in io.BytesIO(run):  # `splitlines` would also cut at a carriage return.
                number += 1
                if editor.may_change(line):
                    line = self._text(line, number, editor) if is_text else self._record(line, number, editor, dropper)
                elif checks_all:
                    self._parsed(line, number)
                lines.append(line)
            yield b"".join(lines)

    def _emptied(self, placeholder: str) -> bytes:
        """The file is the whole of an output that was dropped."""
        chunks = content_chunks(self.path)
        start = next(chunks, b"")
        new = serialise(placeholder) if self.holder.form == DOCUMENT else placeholder.encode()
        if self._is_planning and start != new:
            self.note("the whole file", [(start.decode("utf-8", "replace"), placeholder)])
        return new

    def _text(self, line: bytes, number: int, editor: Editor) -> bytes:
        text = line.decode("utf-8", "replace").rstrip("\r\n")
        if not editor.removes(text):
            self._note_left(line)
            return line
        if self._is_planning:
            self.note(f"line {number}", [(text, "")])
        return b""

    def _parsed(self, line: bytes, number: int) -> dict[str, object]:
        """The line's value under the key "", as an `Editor` takes it; nothing for a blank or broken line."""
        try:
            return {"": parse(line)} if line.strip() else {}
        except (ValueError, RecursionError):
            self.broken_line = self.broken_line or number
            self._note_left(line, IN_BROKEN_LINE)
            return {}

    def _record(self, line: bytes, number: int, editor: Editor, dropper: Dropper | None) -> bytes:
        if not (parsed := self._parsed(line, number)):
            return line
        record = fields_of(parsed[""])
        holder = self.holder
        if holder.owner_key and not self.job.admits(record.get(holder.owner_key)):
            self._note_left(line, self.job.why_left(is_foreign=True))
            return line
        place = holder.place or {"path": self.path, "line": number}
        try:
            if editor.edit(parsed, "", dropper.slots(record, place) if dropper else ()):
                line = self._written(parsed[""], line, number)
                if self._is_planning:
                    self.note(f"line {number}", editor.changes)
        except RecursionError:
            raise UnreadableError(f"line {number} is nested too deeply to edit") from None
        self._note_left(line)
        return line

    def _written(self, value: object, old: bytes, number: int) -> bytes:
        mark = _BYTE_ORDER_MARK if old.startswith(_BYTE_ORDER_MARK) else b""
        length = len(old.rstrip(b"\r\n"))
        if isinstance(value, dict):
            self.scrubber.fit(value, length)
        new = mark + serialise(value)
        if self.keeps_length:
            if len(new) > length:
                raise UnreadableError(f"line {number} would grow, and a fork depends on its length")
            new = new.ljust(length)
        return new + old[length:]

    def _note_left(self, line: bytes, why: str = "") -> None:
        if self._is_planning and not self.left and self.job.finder.holds(line):
            self.left = why or self.job.why_left(is_foreign=False)
