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
    everything = everything_on(shelves)
    path = env.expand(name)
    if found := [held for held in everything if held.path == path] or copies_of(
        shelves, name if "://" in name else path
    ):
        return found
    if name.strip() and name.partition("://")[0] not in SOURCES:
        wanted = SessionId(name)
        known = [held for held in everything if held.entry.id and wanted.source in ("", held.shelf.source)]
        known = [held for held in known if held.entry.part == wanted.part]
        found = [held for held in known if wanted.is_id(held.entry.id)]
        found = found or [held for held in known if wanted.is_prefix_of(held.entry.id)]
    if len(addresses := sorted({f"dejavu://{held.shelf.source}/{held.entry.id}" for held in found})) > 1:
        raise DejavuError(f"{name} could be any of {len(addresses)} archived sessions: {', '.join(addresses[:5])}")
    if not found:
        raise DejavuError(f"the archive has no session named {name}")
    return fullest_first(found)
