"""The index has one writer at a time. Others wait for as long as it makes progress."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from dejavu._base.disk import stamp_files
from dejavu._base.errors import IndexUnavailableError
from dejavu._base.files import open_private, try_lock

STALLED_SECONDS = 30.0
_POLL_SECONDS = 0.01


def lock_path(index_path: str) -> str:
    return index_path + ".lock"


def show_progress(index_path: str) -> None:
    """Tell those who wait that the writer is alive, while it has nothing to commit."""
    try:
        os.utime(lock_path(index_path))
    except OSError:
        pass


class WriterLock:
    def __init__(self, index_path: str, while_waiting: Callable[[], object] = lambda: None) -> None:
        """`while_waiting` is called between attempts, and may raise to give up."""
        self._path = index_path
        self._while_waiting = while_waiting
        #: Another process wrote first, so what was known before is out of date.
        self.waited = False

    def __enter__(self) -> WriterLock:
        if not self._path:  # A temporary index is ours alone.
            return self
        self._descriptor = open_private(lock_path(self._path))
        try:
            self._acquire()
        except BaseException:
            os.close(self._descriptor)
            raise
        return self

    def _acquire(self) -> None:
        seen = 0
        since = time.monotonic()
        while not try_lock(self._descriptor):
            self.waited = True
            self._while_waiting()
            stamp = stamp_files(self._path, self._path + "-wal", lock_path(self._path))
            if stamp != seen:
                seen = stamp
                since = time.monotonic()
            elif time.monotonic() - since > STALLED_SECONDS:
                raise IndexUnavailableError(f"another dejavu holds {self._path} and makes no progress")
            time.sleep(_POLL_SECONDS)

    def __exit__(self, *_: object) -> None:
        if self._path:
            os.close(self._descriptor)
