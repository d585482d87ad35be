"""Cutting a stream into runs of whole lines, in one buffer, and decoding such a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import stringzilla as sz

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._sources.decoding import Shape
    from dejavu._sources.sink import Sink

#: Small enough to stay in the processor's cache from being read to being decoded.
CHUNK_BYTES = 256 << 10
MAX_LINE_BYTES = 256 << 20
NEWLINE = ord("\n")
#: Stands for a blank line among decoded records, and for a line that is too long among chunks.
BLANK = object()
OVERLONG = memoryview(b"?\n")


def whole_lines(read_into: Callable[[memoryview], int | None], size: int) -> Iterator[memoryview]:
    """Runs of whole lines, then what follows the last newline. Each is valid until the next is asked for."""
    buffer = bytearray(min(max(size + 1, 4096), CHUNK_BYTES))
    filled = 0
    skipping = False
    while True:
        if filled == len(buffer):
            if filled >= MAX_LINE_BYTES:
                buffer = bytearray(CHUNK_BYTES)
                filled = 0
                skipping = True
            else:
                buffer += bytes(CHUNK_BYTES)  # In place, so a long line is in memory once.
        with memoryview(buffer) as view:
            count = read_into(view[filled:])
            end = buffer.rfind(NEWLINE, filled, filled + count) + 1 if count else filled
            start = 0
            filled = filled + (count or 0)
            if skipping and end:
                start = buffer.find(NEWLINE, 0, end) + 1
                skipping = False
                yield OVERLONG
            if end > start:
                with view[start:end] as lines:
                    yield lines
        if not count:
            return
        if skipping:
            filled = 0
        elif end:
            buffer[: filled - end] = buffer[end:filled]
            filled -= end


def decode_lines(shape: Shape, chunk: memoryview, sink: Sink, fast: bool) -> list[Any]:
    """One value for each line: its record, `BLANK`, or None if it is broken."""
    count = sz.count(chunk, b"\n")
    if fast:
        try:
            records = shape.decoder(sink, chunk).decode_lines(chunk)
            if len(records) == count > 0:
                return records
        except (ValueError, RecursionError):
            pass
    lines = chunk.tobytes().split(b"\n")
    return [_decode_line(shape, line, sink) for line in lines[: count or 1]]


def _decode_line(shape: Shape, line: bytes, sink: Sink) -> Any:
    if not line or line.isspace():
        return BLANK
    try:
        return shape.loads(line, sink)
    except (ValueError, RecursionError):
        return None
