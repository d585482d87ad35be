"""Advancing the queue: collecting batches, then sending the passages that wait."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator

from dejavu._base.errors import DejavuError
from dejavu._base.files import open_private, try_lock
from dejavu._features.memory import batches
from dejavu._features.memory.notes import Note
from dejavu._features.memory.passages import NotePassage, passages_of
from dejavu._features.memory.results import QueueReport
from dejavu._features.memory.rules import Rules
from dejavu._features.memory.store import DONE, FAILED, PENDING, RETRY, VECTORS, passage_states, set_states
from dejavu._features.memory.sync import NoteSync
from dejavu._services.embedders import Embedder, RateLimitedError, RejectedTextError

#: Just over the minute by which quotas are counted.
RATE_LIMIT_WAIT_SECONDS = 62
_MOST_WAITS = 3

#: A passage's id, file and hash.
Waiting = tuple[int, str, bytes]


class Queue:
    def __init__(
        self,
        synced: NoteSync,
        embedder: Embedder,
        *,
        patient: bool = False,
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Only a `patient` queue waits for a rate limit. `tell` hears of progress."""
        self._synced = synced
        self._env = synced.env
        self._embedder = embedder
        self._patient = patient
        self._tell = tell
        self.report = QueueReport(collected=0, embedded=0, submitted=0, discarded=0, failed=0, notes=[])

    def advance(self, now: bool = False, most: int | None = None) -> QueueReport:
        """`now` makes no batch. A provider's failure is a note in the report, and the rest stays queued."""
        lock = open_private(VECTORS.path(self._env) + ".lock")
        try:
            if not try_lock(lock):
                self.report["notes"].append("another dejavu is embedding the notes, so this one does not")
                return self.report
            batches.collect(self._env, self._embedder, self.report)
            retries = self._waiting(RETRY)
            pending = self._waiting(PENDING)
            if now or self._embedder.batches is None:
                self._send((retries + pending)[:most])
            else:
                self._send(retries)
                self._send(self._submit(pending))
        except DejavuError as error:
            self.report["notes"].append(str(error))
        finally:
            os.close(lock)
        return self.report

    def _waiting(self, wanted: str) -> list[Waiting]:
        states = passage_states(self._env, self._embedder.space)
        return [row[:3] for row in states if row[3] == wanted and row[1] in self._synced.sendable]

    def _fresh(self, waiting: list[Waiting]) -> dict[int, NotePassage]:
        """The text to send, from the files as they are now: a long run must notice a new gate or rule."""
        rules = Rules(self._env)
        notes = (self._synced.sendable[path] for path in {path for _, path, _ in waiting})
        read = self._synced.corpus.read([Note(note.source, note.project, note.name, note.path) for note in notes])
        current = {note.path: passages_of(note) for note in read if not (note.is_keyword_only or rules.action(note))}
        passages = {passage: current.get(path, {}).get(digest) for passage, path, digest in waiting}
        return {key: passage for key, passage in passages.items() if passage and not passage.is_withheld}

    def _submit(self, pending: list[Waiting]) -> list[Waiting]:
        """Returns what is left for the standard endpoint."""
        for group in _groups(pending, batches.MOST_PASSAGES):
            if not batches.submit(self._env, self._embedder, self._fresh(group), self.report):
                return self._waiting(PENDING)
        return []

    def _send(self, waiting: list[Waiting]) -> None:
        embedded_before = self.report["embedded"]
        for group in _groups(waiting, self._embedder.group_size):
            try:
                self._embed(group)
            except RejectedTextError as error:
                failed_before = self.report["failed"]
                self._embed_singly(group, error)
                if self.report["failed"] - failed_before == self._embedder.group_size:
                    raise DejavuError("every passage of a request was rejected, so check the settings") from error
            done = self.report["embedded"] - embedded_before
            self._env.report("embedded", done, len(waiting))
            if not self._env.progress:
                self._tell(f"embedded {done}/{len(waiting)}")

    def _embed_singly(self, group: list[Waiting], error: RejectedTextError) -> None:
        for waiting in group:
            try:
                if len(group) == 1:
                    raise error
                self._embed([waiting])
            except RejectedTextError as rejection:
                self.report["failed"] += set_states(self._env, self._embedder.space, FAILED, {waiting[0]: None})
                note = f"a passage was rejected ({rejection}); --retry-failed sends it again"
                self.report["notes"] += [] if note in self.report["notes"] else [note]

    def _embed(self, group: list[Waiting]) -> None:
        for waits in range(_MOST_WAITS + 1):
            passages = self._fresh(group)
            try:
                vectors = self._embedder.embed(list(passages.values())) if passages else []
                break
            except RateLimitedError as error:
                if not self._patient or waits == _MOST_WAITS or (error.wait or 0) > 2 * RATE_LIMIT_WAIT_SECONDS:
                    raise
                seconds = RATE_LIMIT_WAIT_SECONDS if error.wait is None else error.wait
                self._tell(f"rate limited; waiting {seconds:.0f} s")
                time.sleep(seconds)
        stored = set_states(self._env, self._embedder.space, DONE, dict(zip(passages, vectors, strict=True)))
        self.report["embedded"] += stored
        self.report["discarded"] += len(vectors) - stored


def _groups(waiting: list[Waiting], size: int) -> Iterator[list[Waiting]]:
    return (waiting[start : start + size] for start in range(0, len(waiting), size))
