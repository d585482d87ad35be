"""When quick commands next look for sessions to archive. `Environment.archive_wants_attention` reads it too."""

from __future__ import annotations

import os

from dejavu._base.environment import ARCHIVE_SCHEDULE_FORMAT, Environment
from dejavu._base.files import open_private, try_lock


class Schedule:
    """`with Schedule(env) as schedule`. Raises `OSError` if it cannot be written, or another process has it."""

    def __init__(self, env: Environment) -> None:
        self._path = env.archive_schedule_path
        self.next_look = 0.0
        #: When a background run was last started.
        self.started = 0.0
        #: Whether copies were made of which the user has yet to hear, and whether they have heard of any.
        self.has_news = self.has_told = False

    def __enter__(self) -> Schedule:
        self._file = open(open_private(self._path), "r+b", buffering=0)
        try:
            if not try_lock(self._file.fileno()):
                raise BlockingIOError
            words = self._file.read().split()
            if len(words) == 5 and words[0] == ARCHIVE_SCHEDULE_FORMAT and all(map(bytes.isdigit, words)):
                self.next_look, self.started = map(float, words[1:3])
                self.has_news, self.has_told = (word == b"1" for word in words[3:])
            self._write()
        except BaseException:
            self._file.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            self._write()

    def _write(self) -> None:
        """In place and always at one length, so that the lock stays on the file and a full disk has room."""
        fields = (ARCHIVE_SCHEDULE_FORMAT, self.next_look, self.started, self.has_news, self.has_told)
        self._file.seek(0, os.SEEK_SET)
        self._file.write(b"%s %012d %012d %d %d\n" % fields)
        self._file.truncate()
