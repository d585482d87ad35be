"""Which notes there are."""

from __future__ import annotations

import os
from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._features.memory.notes import MEMORY, WIKI, Note
from dejavu._features.memory.store import forget_excluded
from dejavu._sources.agents.claude.notes import note_folders, notes_root
from dejavu._sources.excluded import exclusions_of

_WIKI_UPKEEP = ("index.md", "log.md", "SCHEMA.md")


def wiki_folder(env: Environment) -> str:
    return os.path.join(env.path("WIKI_HOME", ".local", "share", "agent-wiki"), "pages")


class Corpus:
    """One look at the folders. Making it reads no note."""

    def __init__(self, env: Environment, root: str | None = None) -> None:
        self.env = env
        self.root = env.expand(root) if root else notes_root(env)
        self.wiki_folder = wiki_folder(env)
        #: Project notes and their folders that could not be read, which does not mean that they are gone.
        self.unread: list[str] = []
        try:
            folders = note_folders(self.root)
        except OSError as error:
            if root or not isinstance(error, FileNotFoundError):
                raise DejavuError(f"cannot read {self.root}: {reason(error)}") from error
            folders = {}
            self.unread = [self.root]
        if exclusions := exclusions_of(env):
            folders = {project: folder for project, folder in folders.items() if not exclusions.cover_key(project)}
            forget_excluded(env, exclusions)
        #: Both in the order of their paths. Gated pages are among them until they are read.
        self.files = [note for project, folder in folders.items() for note in self._list(MEMORY, project, folder)]
        self.pages = [page for page in self._list(WIKI, WIKI, self.wiki_folder) if page.name not in _WIKI_UPKEEP]
        for notes in (self.files, self.pages):
            notes.sort(key=lambda note: note.path)

    def _list(self, source: str, project: str, folder: str) -> list[Note]:
        try:
            with os.scandir(folder) as entries:
                return [
                    Note(source, project, entry.name, entry.path)
                    for entry in entries
                    if entry.name.endswith(".md") and entry.name[0] != "." and entry.is_file(follow_symlinks=False)
                ]
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self._skip(source, folder, error)
        return []

    def read(self, notes: Iterable[Note] | None = None) -> list[Note]:
        """Those of the notes, or of all, that can be read and may be."""
        readable = []
        for note in self.files + self.pages if notes is None else notes:
            try:
                if note.read():
                    readable.append(note)
            except FileNotFoundError:
                pass
            except OSError as error:
                self._skip(note.source, note.path, error)
        return readable

    def _skip(self, source: str, path: str, error: OSError) -> None:
        self.env.warn(f"skipped {path}: {reason(error)}")
        if source == MEMORY:  # A page that cannot be checked for gates counts as gated.
            self.unread.append(path)
