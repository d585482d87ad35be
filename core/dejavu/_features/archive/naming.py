"""Finding the archived copies that a name stands for."""

from __future__ import annotations

import os

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._index.query import query_index
from dejavu._index.remembered import excluded_in
from dejavu._sessions.names import SessionId
from dejavu._sources import SOURCES
from dejavu._sources.archive.entries import ArchivedCopy, copies_in, copies_of, fullest_first
from dejavu._sources.archive.sections import ArchiveSection


def named(env: Environment, sections: list[ArchiveSection], name: str) -> list[ArchivedCopy]:
    """Every copy of the session that an id, prefix, address or original's path names, or the one pack at a path."""
    everything = copies_in(sections)
    path = env.expand(name)
    if found := [held for held in everything if held.path == path] or copies_of(
        sections, name if "://" in name else path
    ):
        return found
    if name.strip() and name.partition("://")[0] not in SOURCES:
        wanted = SessionId(name)
        known = [held for held in everything if held.entry.id and wanted.source in ("", held.section.source)]
        known = [held for held in known if held.entry.part == wanted.part]
        found = [held for held in known if wanted.is_id(held.entry.id)]
        found = found or [held for held in known if wanted.is_prefix_of(held.entry.id)]
    if len(addresses := sorted({f"dejavu://{held.section.source}/{held.entry.id}" for held in found})) > 1:
        raise DejavuError(f"{name} could be any of {len(addresses)} archived sessions: {', '.join(addresses[:5])}")
    if not found:
        raise DejavuError(f"the archive has no session named {name}")
    return fullest_first(found)


def without_excluded(env: Environment, sections: list[ArchiveSection]) -> list[ArchiveSection]:
    """Hides the copies of excluded sessions, which stay on the disk. Write no catalog of these sections afterwards."""
    if not (sections and env.setting("excludedProjects", vital=True)):
        return sections
    sources = list(dict.fromkeys(section.source for section in sections if section.source in SOURCES))
    excluded, _ = query_index(env, sources, lambda view: excluded_in(view.connection), needs_store=False)
    ids = {(session.source, session.id, session.part) for session in excluded if session.id}
    locators = {session.locator for session in excluded}
    for copy in copies_in(sections):
        section, entry = copy
        paths = (copy.path, os.path.join(section.base, entry.name))
        if (section.source, entry.id, entry.part) in ids or not locators.isdisjoint(paths):
            del section.entries[entry.file]
    return sections
