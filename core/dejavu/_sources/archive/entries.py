"""Finding entries by their original. The index will not do: it lacks copies whose original is there."""

from __future__ import annotations

import os
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._sources import SOURCES
from dejavu._sources.archive.access import shelf_to_read
from dejavu._sources.archive.originals import name_of, sessions_gone
from dejavu._sources.archive.shelves import FILES, ArchiveEntry, Shelf, shelf_folders
from dejavu._sources.archive.store import shelf_store
from dejavu._sources.database import split_locator
from dejavu._sources.discovery import homes


class Shelved(NamedTuple):
    shelf: Shelf
    entry: ArchiveEntry

    @property
    def path(self) -> str:
        return self.shelf.path_of(self.entry)

    def session(self, env: Environment) -> Session:
        """Ready to be read."""
        session = Session(shelf_store(self.shelf.folder, env.home, homes(env)), self.path)
        session.id = self.entry.id
        session.part = self.entry.part
        return session


def everything_on(shelves: list[Shelf]) -> list[Shelved]:
    return [Shelved(shelf, entry) for shelf in shelves for entry in shelf.entries.values()]


def copies_of(shelves: list[Shelf], locator: str) -> list[Shelved]:
    """The copies of the original at a path or in a database, fullest first."""
    source, in_database, _ = locator.partition("://")
    database = os.path.normpath(split_locator(locator)[0]) if in_database and source in SOURCES else ""
    names = {
        shelf: name_of(locator, shelf.base)
        for shelf in shelves
        if shelf.store and (shelf.origin.path == database if in_database else locator.startswith(shelf.base + os.sep))
    }
    return fullest_first([name for name in everything_on(list(names)) if name.entry.name == names[name.shelf]])


def stand_in(env: Environment, locator: str) -> Session | None:
    """The archived session at a pack's path, or the one that was at a locator which is now dead."""
    shelves = [shelf_to_read(folder, env.home) for folder in shelf_folders(env.archive_folder)]
    for shelf in shelves:
        if os.path.dirname(locator) == shelf.packs and os.path.basename(locator) in shelf.entries:
            return Shelved(shelf, shelf.entries[os.path.basename(locator)]).session(env)
    for copy in copies_of(shelves, locator)[:1]:
        if copy.entry.kind == FILES or copy.entry.session_key in sessions_gone(copy.shelf):
            return copy.session(env)
    return None


def subagents_of(chosen: Shelved) -> list[Shelved]:
    """Every copy of its subagents' sessions, and of theirs, fullest first."""
    found: list[Shelved] = []
    parents = {chosen.entry.id} if chosen.entry.id and not chosen.entry.part else set()
    left = [held for held in everything_on([chosen.shelf]) if held.entry.session_key != chosen.entry.session_key]
    while children := [held for held in left if held.entry.parent in parents]:
        found += children
        left = [held for held in left if held.entry.parent not in parents]
        parents = {held.entry.id for held in children if held.entry.id}
    return fullest_first(found)


def fullest_first(copies: list[Shelved]) -> list[Shelved]:
    return sorted(copies, key=lambda held: held.entry.fullness, reverse=True)
