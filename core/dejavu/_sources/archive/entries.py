"""Finding entries by their original. The index will not do: it lacks copies whose original is there."""

from __future__ import annotations

import os
from typing import NamedTuple

from dejavu._base.environment import Environment
from dejavu._base.model import Session
from dejavu._sources import SOURCES
from dejavu._sources.archive.access import section_to_read
from dejavu._sources.archive.originals import name_of, sessions_gone
from dejavu._sources.archive.sections import FILES, ArchiveEntry, ArchiveSection, section_folders
from dejavu._sources.archive.store import section_store
from dejavu._sources.database import split_locator
from dejavu._sources.discovery import homes


class ArchivedCopy(NamedTuple):
    section: ArchiveSection
    entry: ArchiveEntry

    @property
    def path(self) -> str:
        return self.section.path_of(self.entry)

    def session(self, env: Environment) -> Session:
        """Ready to be read."""
        session = Session(section_store(self.section.folder, env.home, homes(env)), self.path)
        session.id = self.entry.id
        session.part = self.entry.part
        return session


def copies_in(sections: list[ArchiveSection]) -> list[ArchivedCopy]:
    return [ArchivedCopy(section, entry) for section in sections for entry in section.entries.values()]


def copies_of(sections: list[ArchiveSection], locator: str) -> list[ArchivedCopy]:
    """The copies of the original at a path or in a database, fullest first."""
    source, in_database, _ = locator.partition("://")
    database = os.path.normpath(split_locator(locator)[0]) if in_database and source in SOURCES else ""
    names = {
        section: name_of(locator, section.base)
        for section in sections
        if section.store
        and (section.origin.path == database if in_database else locator.startswith(section.base + os.sep))
    }
    return fullest_first([name for name in copies_in(list(names)) if name.entry.name == names[name.section]])


def stand_in(env: Environment, locator: str) -> Session | None:
    """The archived session at a pack's path, or the one that was at a locator which is now dead."""
    sections = [section_to_read(folder, env.home) for folder in section_folders(env.archive_folder)]
    for section in sections:
        if os.path.dirname(locator) == section.packs and os.path.basename(locator) in section.entries:
            return ArchivedCopy(section, section.entries[os.path.basename(locator)]).session(env)
    for copy in copies_of(sections, locator)[:1]:
        if copy.entry.kind == FILES or copy.entry.session_key in sessions_gone(copy.section):
            return copy.session(env)
    return None


def subagents_of(chosen: ArchivedCopy) -> list[ArchivedCopy]:
    """Every copy of its subagents' sessions, and of theirs, fullest first."""
    found: list[ArchivedCopy] = []
    parents = {chosen.entry.id} if chosen.entry.id and not chosen.entry.part else set()
    left = [held for held in copies_in([chosen.section]) if held.entry.session_key != chosen.entry.session_key]
    while children := [held for held in left if held.entry.parent in parents]:
        found += children
        left = [held for held in left if held.entry.parent not in parents]
        parents = {held.entry.id for held in children if held.entry.id}
    return fullest_first(found)


def fullest_first(copies: list[ArchivedCopy]) -> list[ArchivedCopy]:
    return sorted(copies, key=lambda held: held.entry.fullness, reverse=True)
