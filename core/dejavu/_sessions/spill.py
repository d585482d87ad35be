"""Tool output beyond what a transcript should hold in memory waits in a file without a name."""

from __future__ import annotations

import tempfile
import threading
import weakref

from dejavu._base.model import Event


class Spill:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        self._size = 0
        weakref.finalize(self, self._file.close)

    def put(self, text: str) -> tuple[int, int]:
        data = text.encode("utf-8", "surrogatepass")
        with self._lock:
            self._file.seek(self._size)
            self._size += self._file.write(data)
            return self._size - len(data), len(data)

    def get(self, start: int, size: int) -> str:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size).decode("utf-8", "surrogatepass")


class SpilledEvent(Event):
    """Its text is read whenever it is asked for."""

    __slots__ = ("_spill", "_place")

    def __init__(self, spill: Spill, like: Event) -> None:
        self._spill = spill
        super().__init__(like.kind, like.text, like.position, like.timestamp, like.ref)

    @property
    def text(self) -> str:
        return self._spill.get(*self._place)

    @text.setter
    def text(self, text: str) -> None:
        self._place = self._spill.put(text)
