"""Whether a rollout's last turn has ended, from the end of the file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import IO, NamedTuple

from dejavu._base.disk import open_regular
from dejavu._base.errors import UnreadableError
from dejavu._sources.content import fields_of, text_of

_STARTS = "task_started"
_KINDS = (_STARTS, "task_complete", "turn_aborted")
_QUESTION = "request_user_input"
_SIGNS = tuple(f'"{word}"'.encode() for word in (*_KINDS, _QUESTION, "function_call_output"))
#: A record names its type and its tool within this much of its start.
_HEAD_BYTES = 400
_CHUNK_BYTES = 65_536
_MOST_KNOWN = 256


class Turn(NamedTuple):
    is_open: bool = False
    #: When it began, or else ended; "" if there has been none.
    time: str = ""
    #: Its last call is a question that has no answer.
    asks: bool = False


#: By path: the file's inode, how much of it was read, and what that showed. A turn can be many megabytes long.
_known: dict[str, tuple[int, int, Turn]] = {}


def last_turn(path: str) -> Turn:
    try:
        with open_regular(path) as file:
            info = os.fstat(file.fileno())
            inode, start, turn = _known.get(path, (0, 0, Turn()))
            if inode != info.st_ino or start > info.st_size:
                start, turn = 0, Turn()
            lines = _lines_backwards(file, start, info.st_size)
            end = info.st_size - len(next(lines))  # That one is empty, or still being written.
            turn = _after(turn, lines)
    except (OSError, UnreadableError):
        return Turn()
    if len(_known) > _MOST_KNOWN:
        _known.clear()
    _known[path] = (info.st_ino, end, turn)
    return turn


def _after(earlier: Turn, latest_first: Iterator[bytes]) -> Turn:
    asks = None
    for line in latest_first:
        head = line[:_HEAD_BYTES]
        if not any(sign in head for sign in _SIGNS):
            continue
        try:
            record = fields_of(json.loads(line))
        except (ValueError, RecursionError):
            continue
        payload = fields_of(record.get("payload"))
        kind = payload.get("type")
        if kind in _KINDS:
            return Turn(kind == _STARTS, text_of(record.get("timestamp")), kind == _STARTS and bool(asks))
        if asks is None and kind in ("function_call", "function_call_output"):
            asks = kind == "function_call" and payload.get("name") == _QUESTION
    return earlier if asks is None else earlier._replace(asks=asks)


def _lines_backwards(file: IO[bytes], start: int, end: int) -> Iterator[bytes]:
    rest = b""
    while end > start:
        size = min(end - start, max(_CHUNK_BYTES, len(rest)))
        end -= size
        file.seek(end)
        rest, *whole = (file.read(size) + rest).split(b"\n")
        yield from reversed(whole)
    yield rest
