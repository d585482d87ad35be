"""The text of an edit that aider applied, which only the model's reply holds, in one of several notations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dejavu._sources.agents.aider.marks import FENCE, closing_line
from dejavu._sources.diffs import FileEdit, joined_hunks, parse_patch, parse_search_blocks, parse_unified, written

_SEARCH = re.compile(r"<{5,9} SEARCH>?")
_REPLACE = re.compile(r">{5,9} REPLACE")
#: A block's file is named on one of so many lines before it.
_NAME_LINES = 3


def edit_in_reply(path: str, reply: list[str], is_new: bool) -> FileEdit:
    """Without a diff if the reply does not show what changed in this file."""
    if any(map(_SEARCH.fullmatch, reply)):
        return FileEdit(path, "edit", tuple(parse_search_blocks(list(_blocks_for(path, reply)))))
    fenced = list(_fenced(reply))
    for heading, body in reversed(fenced):
        if _names(heading, path) and not parse_unified(body):
            # The log lacks what the file held, and the lines that the model only repeats are somebody else's.
            return written(path, body) if is_new else FileEdit(path, "edit")
    diffs = parse_patch(reply) or [edit for _, body in fenced for edit in parse_unified(body)]
    own = [edit for edit in diffs if _names(edit.path, path)]
    if len(own) == 1:
        return own[0]._replace(path=path)
    return FileEdit(path, "edit", joined_hunks(edit.diff for edit in own))


def _blocks_for(path: str, reply: list[str]) -> Iterator[str]:
    """A block that names no file is for the same one as the block before it."""
    is_own = False
    for at, line in enumerate(reply):
        if _SEARCH.fullmatch(line):
            before = (text for text in reversed(reply[max(0, at - _NAME_LINES) : at]) if not FENCE.match(text))
            name = next(before, "").strip()
            if name and not _REPLACE.fullmatch(name):
                is_own = _names(name, path)
        if is_own:
            yield line


def _fenced(reply: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The line before each code fence, and the lines in it."""
    end = -1
    for at, line in enumerate(reply):
        if at > end and (fence := FENCE.match(line)) and (end := closing_line(reply, at, fence[1])) > at:
            yield reply[at - 1] if at else "", reply[at + 1 : end]


def _names(line: str, path: str) -> bool:
    name = line.strip().rstrip(":").lstrip("#").strip(" `*").replace("\\", "/")
    path = path.replace("\\", "/")
    return name in (path, path.rpartition("/")[2])
