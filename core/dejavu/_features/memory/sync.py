"""Bringing the store's passages in line with the notes. It sends nothing."""

from __future__ import annotations

import hashlib
import os
import sqlite3
from collections import Counter

from dejavu._base.paths import is_within
from dejavu._base.text.matching import to_utf8
from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.notes import WIKI, Note
from dejavu._features.memory.passages import passages_of
from dejavu._features.memory.rules import SKIP, Rules
from dejavu._features.memory.store import DONE, FAILED, PENDING, RETRY, SUBMITTED, VECTORS, WITHHELD, passage_states

_NEVER_SENT = b""


class NoteSync:
    """Making one is the sync. `readable` is what `corpus.read()` gave."""

    def __init__(self, corpus: Corpus, readable: list[Note]) -> None:
        self.corpus = corpus
        self.env = corpus.env
        self._notes = {note.path: note for note in readable}
        rules = Rules(self.env)
        self._actions = {note.path: SKIP if note.is_keyword_only else rules.action(note) for note in readable}
        #: The notes whose passages may be embedded, by path.
        self.sendable = {path: note for path, note in self._notes.items() if not self._actions[path]}
        files = len(corpus.files) + len(corpus.pages)
        self.report = {"files": files, "changedFiles": 0, "removedFiles": 0, "chunksAdded": 0, "chunksRemoved": 0}
        # A file that is off or frozen has no digest here, and stays as it is stored.
        self._digests = {path: _NEVER_SENT for path, action in self._actions.items() if action == SKIP}
        self._digests |= {path: hashlib.sha256(to_utf8(note.content)).digest() for path, note in self.sendable.items()}
        with VECTORS.read(self.env) as connection:
            changed, gone = self._differences(connection)
        if changed or gone:
            self._apply(changed)

    def _differences(self, connection: sqlite3.Connection) -> tuple[list[str], list[str]]:
        roots = [os.fsencode(root) for root in (self.corpus.root, self.corpus.wiki_folder)]
        rows = connection.execute("SELECT path, digest FROM files WHERE root IN (?, ?)", roots)
        stored = {os.fsdecode(path): digest for path, digest in rows}
        changed = [path for path, digest in self._digests.items() if stored.get(path) != digest]
        return changed, [path for path in stored if path not in self._notes and not self._is_unread(path)]

    def _is_unread(self, path: str) -> bool:
        is_page = os.path.dirname(path) == self.corpus.wiki_folder
        return not is_page and any(is_within(path, unread) for unread in self.corpus.unread)

    def _apply(self, changed: list[str]) -> None:
        # Looking for secrets takes a while, so it is done before the store is locked.
        hashes = {
            path: {digest: passage.is_withheld for digest, passage in passages_of(self.sendable[path]).items()}
            for path in changed
            if path in self.sendable
        }
        with VECTORS.write(self.env) as connection:
            still_changed, gone = self._differences(connection)
            for path in gone:
                self._set_passages(connection, os.fsencode(path), {})
                connection.execute("DELETE FROM files WHERE path = ?", (os.fsencode(path),))
            changed = sorted(set(changed).intersection(still_changed))
            for path in changed:
                root = self.corpus.wiki_folder if self._notes[path].source == WIKI else self.corpus.root
                connection.execute(
                    "INSERT INTO files VALUES (?1, ?2, ?3) ON CONFLICT (path) DO UPDATE SET root = ?2, digest = ?3",
                    (os.fsencode(path), os.fsencode(root), self._digests[path]),
                )
                self._set_passages(connection, os.fsencode(path), hashes.get(path, {}))
        self.report |= {"changedFiles": len(changed), "removedFiles": len(gone)}

    def _set_passages(self, connection: sqlite3.Connection, path: bytes, withheld: dict[bytes, bool]) -> None:
        stored = dict(connection.execute("SELECT hash, id FROM passages WHERE path = ?", (path,)))
        vanished = [(passage,) for digest, passage in stored.items() if digest not in withheld]
        added = [(path, digest, withheld[digest]) for digest in withheld if digest not in stored]
        connection.executemany("DELETE FROM passages WHERE id = ?", vanished)
        connection.executemany("INSERT INTO passages (path, hash, withheld) VALUES (?, ?, ?)", added)
        self.report["chunksAdded"] += len(added)
        self.report["chunksRemoved"] += len(vanished)

    def counts(self, space: str, only_wiki: bool = False) -> dict[str, int]:
        notes = self.corpus.pages if only_wiki else self.corpus.files + self.corpus.pages
        paths = {note.path for note in notes}
        # What a rule holds back is not waiting for anything.
        states = Counter(
            state
            for _, path, _, state in passage_states(self.env, space)
            if path in paths and (state == DONE or not self._actions.get(path))
        )
        query = "SELECT batch, path FROM vectors JOIN passages ON passage = id WHERE space = ? AND state = ?"
        with VECTORS.read(self.env) as connection:
            rows = connection.execute(query, (space, SUBMITTED))
            batches = {batch for batch, path in rows if os.fsdecode(path) in paths}
        return {
            "files": len(paths),
            "skippedFiles": sum(path not in self.sendable and not self._is_unread(path) for path in paths),
            "chunks": states.total(),
            **{state: states[state] for state in (DONE, PENDING, SUBMITTED, RETRY, FAILED, WITHHELD)},
            "batches": len(batches),
        }
