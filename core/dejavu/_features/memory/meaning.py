"""Ranking notes by how close their passages are in meaning to a query."""

from __future__ import annotations

import os
from contextlib import closing
from dataclasses import dataclass

from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.notes import Note
from dejavu._features.memory.passages import passages_of
from dejavu._features.memory.provider import embedder_for
from dejavu._features.memory.queue import Queue
from dejavu._features.memory.store import (
    DONE,
    LAST_SEARCH_ADVANCE,
    PENDING,
    RETRY,
    SUBMITTED,
    VECTORS,
    read_setting,
    write_setting,
)
from dejavu._features.memory.sync import NoteSync
from dejavu._services.embedders import Embedder
from dejavu._services.vectors import closest

#: A search asks a service to catch up only this often, and for this many passages.
_ADVANCE_EVERY_SECONDS = 600
_MOST_SENT = 200
#: A local model costs only time, so every search gives it a few.
_MOST_EMBEDDED_LOCALLY = 32


@dataclass(frozen=True, slots=True)
class Similar:
    note: Note
    cosine: float
    passage_hash: bytes

    def lines(self) -> list[str]:
        """Of the closest passage. A frozen note may have lost it, and then gives its own first lines."""
        passage = passages_of(self.note).get(self.passage_hash)
        text = passage.text if passage else self.note.head.body
        return [line.strip() for line in text.split("\n") if line.strip()]


def similar_notes(
    corpus: Corpus, readable: list[Note], searched: list[Note], query: str, most: int
) -> tuple[dict[Note, Similar], int]:
    """Those of the searched notes that are close enough, best first; and how many passages still wait."""
    synced = NoteSync(corpus, readable)
    with closing(embedder_for(corpus.env, hurried=True)) as embedder:
        waiting = _catch_up(synced, embedder)
        notes = {os.fsencode(note.path): note for note in searched}
        statement = "SELECT path, hash, vector FROM vectors JOIN passages ON passage = id WHERE space = ? AND state = ?"
        with VECTORS.read(corpus.env) as connection:
            rows = [row for row in connection.execute(statement, (embedder.space, DONE)) if row[0] in notes]
        cosines = closest(embedder.embed_query(query), [vector for _, _, vector in rows]) if rows else []
    floor = max(embedder.floor, max(cosines, default=0) - embedder.margin)
    best: dict[Note, Similar] = {}
    for cosine, (path, digest, _) in sorted(
        zip(cosines, rows, strict=True), key=lambda scored: (-scored[0], scored[1][0])
    ):
        if round(cosine - floor, 6) >= 0 and len(best) < most:  # Rounded, as the numbers were stored in 32 bits.
            best.setdefault(notes[path], Similar(notes[path], cosine, digest))
    return best, waiting


def _catch_up(synced: NoteSync, embedder: Embedder) -> int:
    def waiting() -> int:
        counts = synced.counts(embedder.space)
        return int(counts[PENDING] + counts[SUBMITTED] + counts[RETRY])

    env = synced.env
    before = waiting()
    if not before:
        return 0
    if not embedder.is_local:
        if 0 <= env.clock() - float(read_setting(env, LAST_SEARCH_ADVANCE) or 0) < _ADVANCE_EVERY_SECONDS:
            return before
        write_setting(env, LAST_SEARCH_ADVANCE, str(env.clock()))
    report = Queue(synced, embedder).advance(now=True, most=_MOST_EMBEDDED_LOCALLY if embedder.is_local else _MOST_SENT)
    for note in report["notes"]:
        env.warn(f"memory embeddings: {note}")
    return waiting()
