"""The notes as the browser lists them. Each call reads them afresh, and may run in any thread."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._base.paths import with_tilde
from dejavu._features.memory.corpus import Corpus
from dejavu._features.memory.notes import Note
from dejavu._features.memory.provider import may_embed
from dejavu._features.memory.results import NoteHit
from dejavu._features.memory.search import search_notes
from dejavu._sources.agents.claude.notes import CONTENTS_NOTE, short_key

_MOST_RESULTS = 100


@dataclass(frozen=True, slots=True, eq=False)
class NoteRow:
    note: Note
    #: Its project's key without the home folder.
    project: str
    #: For a search: its words if they matched, and this note's entry in the JSON of `memory search`.
    terms: tuple[str, ...] = ()
    result: NoteHit | None = None

    @property
    def snippets(self) -> list[str]:
        return self.result["snippets"] if self.result else []


@dataclass(frozen=True, slots=True)
class NoteListing:
    entries: list[NoteRow]
    #: Where they were looked for.
    folder: str = ""
    #: What the user should know: why it failed, or what was left out.
    remark: str = ""
    has_failed: bool = False
    query: str = ""
    may_use_meaning: bool = False
    by_meaning: bool = False


class NoteBrowser:
    def __init__(self, env: Environment) -> None:
        self._env = env
        self._embedding = threading.Lock()

    def project_notes(self) -> NoteListing:
        def listing(corpus: Corpus) -> NoteListing:
            notes = corpus.read(corpus.files)
            notes.sort(key=lambda note: (note.project.casefold(), note.name != CONTENTS_NOTE, note.name.casefold()))
            return NoteListing([self._entry(note) for note in notes], self._shown(corpus.root))

        return self._made(listing)

    def wiki_pages(self) -> NoteListing:
        def listing(corpus: Corpus) -> NoteListing:
            entries = [self._entry(page) for page in corpus.read(corpus.pages)]
            hidden = len(corpus.pages) - len(entries)
            return NoteListing(
                entries, self._shown(corpus.wiki_folder), (f"{hidden} gated or malformed" if hidden > 0 else "")
            )

        return self._made(listing)

    def search(self, query: str, by_meaning: bool) -> NoteListing:
        def listing(corpus: Corpus) -> NoteListing:
            found = search_notes(corpus, query, limit=_MOST_RESULTS, semantic=by_meaning)
            pairs = zip(found.notes, found.results, strict=True)
            entries = [
                replace(self._entry(note), terms=tuple(query.split() if result["count"] else ()), result=result)
                for note, result in pairs
            ]
            remark = f"{found.waiting} passages wait for `dejavu memory embed`" if found.waiting > 0 else ""
            remark = remark or (f"the best {_MOST_RESULTS}" if len(entries) == _MOST_RESULTS else "")
            return NoteListing(entries, remark=remark, may_use_meaning=self._may_embed(), by_meaning=by_meaning)

        with self._embedding if by_meaning else threading.Lock():
            return replace(self._made(listing), query=query)

    def _may_embed(self) -> bool:
        try:
            return may_embed(self._env)
        except DejavuError:  # The search by meaning will say what is wrong.
            return True

    def _made(self, listing: Callable[[Corpus], NoteListing]) -> NoteListing:
        # With warnings of its own, or each keystroke would raise the same notice.
        env = copy.copy(self._env)
        env.warnings = []
        env.progress = None
        try:
            made = listing(Corpus(env))
        except DejavuError as error:
            return NoteListing([], remark=str(error), has_failed=True)
        return replace(made, remark=env.warnings[-1]) if env.warnings else made

    def _entry(self, note: Note) -> NoteRow:
        note.mask(self._env.redactor)
        return NoteRow(note, short_key(note.project, self._env.home))

    def _shown(self, folder: str) -> str:
        return with_tilde(folder, self._env.home)
