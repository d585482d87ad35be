"""Writing blocks in an order that fills the pages. In the order that they come, an eighth of the index is air."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Iterator

from dejavu._index.database import PAGE_BYTES

#: session, form, text, entries
Row = tuple[int, int, bytes, bytes]

_ROW_OVERHEAD_BYTES = 32


def in_filling_order(sessions: list[list[Row]]) -> Iterator[Row]:
    """SQLite starts a new page when an appended row does not fit, so each next row is the largest that does.

    The rows of one session keep their order.
    """
    queues = sorted((rows[::-1] for rows in sessions if rows), key=_bytes_in_page)
    room = 0
    while queues:
        fitting = bisect_right(queues, room, key=_bytes_in_page)
        queue = queues.pop(fitting - 1)
        room = (room if fitting else PAGE_BYTES) - _bytes_in_page(queue)
        yield queue.pop()
        if queue:
            insort(queues, queue, key=_bytes_in_page)


def _bytes_in_page(queue: list[Row]) -> int:
    """A long row fills whole pages of its own, and keeps the rest, or at least an eighth of a page, among others."""
    size = len(queue[-1][2]) + len(queue[-1][3]) + _ROW_OVERHEAD_BYTES
    return size if size < PAGE_BYTES else max(size % PAGE_BYTES, PAGE_BYTES // 8)
