"""What an agent recorded of a file's own text, to the byte where it can be. A `FileEdit` keeps only lines to show."""

from __future__ import annotations

import re
from typing import NamedTuple

_HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")


class Excerpt(NamedTuple):
    """Lines of a file as they stood."""

    text: str
    #: Its first line, from 0.
    start: int = 0
    reaches_end: bool = True
    #: If not, CRLF may show as LF, and a byte order mark may be left out.
    is_exact: bool = True
    #: If not, the text ends in a newline whether the file does or not.
    shows_last_newline: bool = True

    @property
    def is_whole(self) -> bool:
        return self.start == 0 and self.reaches_end


class Hunk(NamedTuple):
    #: The first of its old lines, from 0.
    start: int
    old: str
    new: str


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False
    #: If it only removes text, a newline after that goes too.
    takes_line_end: bool = False


class FileRecord(NamedTuple):
    """Of one call and one file."""

    path: str
    #: What the call found, or for a read showed; and the whole text that it left.
    before: Excerpt | None = None
    after: str | None = None
    is_new: bool = False
    hunks: tuple[Hunk, ...] = ()
    #: The hunks were made for a screen, so their white space is not the file's.
    is_for_screen: bool = False
    #: The one that was made, which the user or the agent's program may have changed from the one asked for.
    replacement: Replacement | None = None

    @property
    def chars(self) -> int:
        return len(self.before.text if self.before else "") + len(self.after or "")


class Backup(NamedTuple):
    """A copy that an agent made of a file, for its own undo."""

    path: str
    time: str
    copy: str
    #: It was made in the course of an edit, of the text before that.
    precedes_edit: bool


def numbered_hunks(diff: str) -> tuple[Hunk, ...]:
    """Of one file's unified diff. None at all if any has not as many lines as its header says."""
    hunks = []
    for piece in ("\n" + diff).split("\n@@ ")[1:]:
        heading, *lines = piece.split("\n")
        if not (header := _HUNK_HEADER.match("@@ " + heading)):
            return ()
        hunks.append(hunk_of(int(header[1]), int(header[2] or 1), int(header[3] or 1), lines))
    return complete(hunks)


def hunk_of(first_line: int, old_count: int, new_count: int, lines: list[str]) -> Hunk | None:
    """From a header's numbers and the signed lines below it. None if they disagree."""
    old: list[str] = []
    new: list[str] = []
    sides: tuple[list[str], ...] = ()
    for line in lines:
        if line.startswith("\\"):
            for side in sides:
                side[-1] = side[-1].removesuffix("\n")
        elif len(old) < old_count or len(new) < new_count:
            sides = (old,) if line.startswith("-") else (new,) if line.startswith("+") else (old, new)
            for side in sides:
                side.append(line[1:] + "\n")
    if (len(old), len(new)) != (old_count, new_count):
        return None
    return Hunk(first_line - 1 if old else first_line, "".join(old), "".join(new))


def complete(hunks: list[Hunk | None]) -> tuple[Hunk, ...]:
    return tuple(filter(None, hunks)) if all(hunks) else ()
