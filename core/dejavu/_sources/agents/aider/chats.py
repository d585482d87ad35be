"""Dividing an aider history file into its sessions, and giving them ids."""

from __future__ import annotations

import functools
import os
import re
from typing import NamedTuple

from dejavu._base.disk import read_file, stamp_files
from dejavu._base.errors import UnreadableError
from dejavu._sources.database import stamp_values

# Starting with a literal makes the search fast; whether a match starts a line is checked afterwards.
_HEADER = re.compile(rb"# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)[ \r]*$", re.MULTILINE)
_BOM = b"\xef\xbb\xbf"


class Chat(NamedTuple):
    #: Local time, as the header has it; "" for text before the first header.
    started: str
    line: int
    data: bytes
    stamp: int


def chats_in(path: str) -> dict[str, Chat]:
    """By id: the project's name and the start time, which both survive a move of the project."""
    return _divide(path, stamp_files(path))


@functools.lru_cache(maxsize=1)  # A file's sessions are read one after another.
def _divide(path: str, _version: int) -> dict[str, Chat]:
    data = read_file(path).removeprefix(_BOM)
    headers = (found for found in _HEADER.finditer(data) if data[found.start() - 1 : found.start()] in b"\n")
    starts = [(0, ""), *((found.start(), found[1].decode()) for found in headers)]
    if len(starts) == 1 and data.strip() and b"\n#### " not in b"\n" + data:
        raise UnreadableError("unknown layout: it has neither a session header nor a prompt")
    project = os.path.basename(os.path.dirname(path))
    chats: dict[str, Chat] = {}
    line = 1
    for (start, started), (end, _) in zip(starts, [*starts[1:], (len(data), "")], strict=True):
        piece = data[start:end]
        if piece.strip():
            name = key = f"{project}-{re.sub('[-:]', '', started).replace(' ', '-') or 'undated'}"
            repeats = 1
            while key in chats:
                repeats += 1
                key = f"{name}-{repeats}"
            chats[key] = Chat(started, line, piece, stamp_values(line, piece.rstrip()))
        line += piece.count(b"\n")
    return chats
