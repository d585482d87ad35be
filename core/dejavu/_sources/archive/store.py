"""An archive section as a store. It offers only sessions whose original is gone, so that nothing is indexed twice."""

from __future__ import annotations

import os

from dejavu._base.disk import stamp_files
from dejavu._base.environment import Environment
from dejavu._base.errors import reason
from dejavu._base.model import ARCHIVED, Session, Store
from dejavu._base.text.quoting import shell_word
from dejavu._sources import SOURCES
from dejavu._sources.archive.sections import FILES, ArchiveSection, on_this_machine, section_folders
from dejavu._sources.base import Source
from dejavu._sources.discovery import reader_of
from dejavu._sources.homes import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore
    from dejavu._sources.sink import Sink


def archive_stores(
    env: Environment, sources: list[str], homes: list[Home], absent: list[Store], places: list[Store]
) -> list[Store]:
    try:
        stores = [section_store(folder, env.home, homes) for folder in section_folders(env.archive_folder, sources)]
    except OSError as error:
        env.warn(f"cannot read the archive {env.archive_folder}: {reason(error)}")
        return []
    for store in stores:
        store.reader.now = env.clock()
        store.reader.places = [place.path for place in places if place.source == store.source]
    # The originals in an absent home are not gone. Its sections stand in only for stores that the index has lost.
    remembered = {store.path: store for store in absent}
    for store in stores if remembered else ():
        if away := remembered.get(ArchiveSection(store.path, env.home).origin.path):
            store.reader = ArchiveReader(env.home, away)
    return stores


def section_store(folder: str, home: str, homes: list[Home]) -> Store:
    store = Store(os.path.basename(folder).partition("-")[0], folder, fallback=True)
    origin = ArchiveSection(folder, home).origin.path if homes else ""
    store.status = ARCHIVED
    store.reader = ArchiveReader(home)
    store.home = next((home.label for home in homes if home.holds(origin)), "")
    return store


class ArchiveReader(Source):
    def __init__(self, home: str, away: Store | None = None) -> None:
        """`away` is the section's store, if that is in an absent home."""
        self._home = home
        self._away = away
        #: What a listing needs to tell why an original is gone: the time, and the paths of its agent's stores.
        self.now = 0.0
        self.places: list[str] = []

    def stamp(self, store: Store) -> int | None:
        """A folder's time changes when a file leaves it, so the originals need no second look of their own."""
        section = ArchiveSection(store.path, self._home)
        if not section.is_listed:
            return None
        base = section.base + os.sep
        folders = stamp_files(section.catalog, *(base + folder for folder in section.watched))
        rows = 0 if section.watched else SOURCES[store.source].stamp(section.origin)
        return None if rows is None else hash((folders, rows))

    def list_sessions(self, store: Store, problems: list[SkippedStore]) -> dict[str, int]:
        from dejavu._sources.archive.access import section_to_read
        from dejavu._sources.archive.originals import orphans

        if self._away:  # It fails, so the index keeps what it has of the section too.
            return reader_of(self._away).list_sessions(self._away, problems)
        section = section_to_read(store.path, self._home)
        offered = orphans(section)
        if SOURCES[store.source].cleans_up:
            from dejavu._sources.archive.deletions import settle

            deleted = settle(section, self._home, self.places, self.now)
            offered = [entry for entry in offered if entry.name not in deleted]
        damaged = [entry for entry in section.entries.values() if not entry.name] + [
            held for held in offered if held.problem
        ]
        problems += [store.problem(entry.problem, section.path_of(entry)) for entry in damaged]
        return {section.path_of(entry): entry.file_stamp for entry in offered if not entry.problem}

    def read(self, sink: Sink, cursor: Any = None) -> Any:
        from dejavu._sources.archive.access import READING, workspace
        from dejavu._sources.archive.contents import read_unpacked
        from dejavu._sources.archive.packs import read_pack

        with workspace(os.path.dirname(sink.session.store.path), READING) as folder:
            manifest = read_pack(sink.session.locator, folder)
            read_unpacked(folder, manifest, sink, os.path.dirname(on_this_machine(manifest["store"], self._home)))
        return None

    def why_not_resumable(self, session: Session) -> str:
        entry = ArchiveSection(session.store.path, self._home).entries.get(os.path.basename(session.locator))
        if entry and entry.kind != FILES:
            return "only a readable copy of this session is left, which cannot be put back into its agent's store"
        name = shell_word(session.address or session.locator)
        return f"this session is only in the archive: run `dejavu archive restore {name}` and then resume it"
