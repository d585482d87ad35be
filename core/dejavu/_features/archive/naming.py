"""Finding the archived copies that a name stands for."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._sessions.names import SessionId
from dejavu._sources import SOURCES
from dejavu._sources.archive.entries import Shelved, copies_of, everything_on, fullest_first
from dejavu._sources.archive.shelves import Shelf


def named(env: Environment, shelves: list[Shelf], name: str) -> list[Shelved]:
    """Every copy of the session that an id, prefix, address or original's path names, or the one pack at a path."""
    everything, path = everything_on(shelves), env.expand(name)
    if found := [it for it in everything if it.path == path] or copies_of(shelves, name if "://" in name else path):
        return found
    if name.strip() and name.partition("://")[0] not in SOURCES:
        wanted = SessionId(name)
        known = [it for it in everything if it.entry.id and wanted.source in ("", it.shelf.source)]
        known = [it for it in known if it.entry.part == wanted.part]
        found = [it for it in known if wanted.is_id(it.entry.id)]
        found = found or [it for it in known if wanted.is_prefix_of(it.entry.id)]
    if len(addresses := sorted({f"dejavu://{it.shelf.source}/{it.entry.id}" for it in found})) > 1:
        raise DejavuError(f"{name} could be any of {len(addresses)} archived sessions: {', '.join(addresses[:5])}")
    if not found:
        raise DejavuError(f"the archive has no session named {name}")
    return fullest_first(found)
