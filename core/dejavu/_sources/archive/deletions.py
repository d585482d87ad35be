"""Telling a session that the user deleted from one that its agent cleaned up. In any doubt, the copy stays."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property

from dejavu._base.disk import has_content
from dejavu._base.errors import UnreadableError
from dejavu._base.files import remove_if_present, try_lock
from dejavu._base.model import Json
from dejavu._base.times import DAY_SECONDS
from dejavu._sources import SOURCES
from dejavu._sources.archive.access import open_lock
from dejavu._sources.archive.ledger import Ledger
from dejavu._sources.archive.originals import name_of
from dejavu._sources.archive.sections import ArchiveEntry, ArchiveSection, note_deleted
from dejavu._sources.files import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore

#: The agent's clock, or that of the machine from which a home is synced, may be ahead of ours.
_MARGIN_SECONDS = 3600
#: JSON has no infinity.
_LONGEST_DAYS = 1_000_000
_WITNESSES = 8


class Review:
    """One look at the originals of a section's automatic copies. It brings the ledger up to date, in memory."""

    def __init__(self, ledger: Ledger, stores: list[str], now: float) -> None:
        """`stores` are all those of the section's agent, to any of which a transcript may have moved."""
        self._ledger = ledger
        self._origin = ledger.section.origin
        self._base = ledger.section.base
        self._stores = list(dict.fromkeys([self._origin.path, *stores]))
        self._now = now
        self._source = SOURCES[self._origin.source]
        self._files: dict[str, tuple[set[str], set[tuple[int, ...]]] | None] = {}
        gone = {name for name in {*ledger.copies, *ledger.copies.values()} if self._was_deleted(name)}
        #: The transcripts whose copies must go. A subagent's follow the main transcript, once that is gone.
        self.deleted = {
            name
            for name, main in ledger.copies.items()
            if main in gone or (name in gone and os.path.exists(self._path(main)))
        }
        self._gone = gone
        self._find_witnesses()

    def apply(self) -> None:
        """Hold the archive's lock, since before the ledger was read. The packs go first, as that needs no room."""
        ledger = self._ledger
        section = ledger.section
        doomed = [entry for entry in section.entries.values() if entry.name in self.deleted]
        for entry in doomed:
            remove_if_present(section.path_of(entry))
            del section.entries[entry.file]
        if doomed:
            section.write_catalog()
            note_deleted(section.folder, set(map(self._deleted_session, doomed)))
        ledger.drop_unused()
        ledger.write()

    def _deleted_session(self, entry: ArchiveEntry) -> str:
        """The id of the session that went with a copy's original; "" if only a subagent did."""
        main = self._ledger.copies[entry.name]
        if main == entry.name:
            return "" if entry.parent else entry.id
        return entry.parent.partition("/")[0] if main in self._gone else ""

    def _path(self, name: str) -> str:
        return os.path.join(self._base, *name.split("/"))

    @cached_property
    def _days(self) -> float:
        return min(self._source.retention(self._origin).days, _LONGEST_DAYS)

    @cached_property
    def _store_number(self) -> int:
        """Another folder in the store's place has another. 0 if it is missing, or empty like a bare mount point."""
        with suppress(OSError):
            return (os.stat(self._origin.path).st_ino or 1) if has_content(self._origin.path) else 0
        return 0

    @cached_property
    def _is_new_store(self) -> bool:
        """A folder that is made again often gets its old number, but it holds none of the files that we saw."""
        names = set(map(os.path.basename, self._transcripts))
        known = {name.rpartition("/")[2] for name in (*self._ledger.witnesses, *self._ledger.copies)}
        return bool(names) and len(known) > 1 and names.isdisjoint(known)

    @cached_property
    def _transcripts(self) -> list[str]:
        with suppress(OSError, UnreadableError):
            return sorted(self._source.list_sessions(self._origin, []))
        return []

    def _find_witnesses(self) -> None:
        ledger = self._ledger
        if ledger.copies and sum(os.path.exists(self._path(name)) for name in ledger.witnesses) < _WITNESSES:
            ledger.witnesses = [name_of(path, self._base) for path in self._transcripts[:_WITNESSES]]

    @cached_property
    def _projects_days(self) -> float:
        return self._source.shortest_project_retention(self._origin)

    def _was_deleted(self, name: str) -> bool:
        path = self._path(name)
        sightings = self._ledger.sightings
        try:
            sightings[name] = self._sighting(path, sightings.get(name))
            return False
        except FileNotFoundError:
            seen = sightings.get(name)
        except (OSError, UnreadableError):
            return False
        if seen is None:
            return False
        if self._may_be_cleaned_up(path, seen) or not self._is_same_place(path, seen):
            del sightings[name]  # For good, unless it comes back: nothing that happens later says why it went.
            return False
        return self._now >= seen["at"] and not self._may_have_moved(path, seen)

    def _may_be_cleaned_up(self, path: str, seen: Json) -> bool:
        now = self._now
        with suppress(OSError):  # Its folder has the time of the clock under which it went, which may have run ahead.
            now = max(now, os.stat(_nearest_existing(path)).st_mtime)
        idle_days = (now + _MARGIN_SECONDS - seen["idleSince"]) / DAY_SECONDS
        return bool(idle_days >= min(seen["days"], self._days) or idle_days >= self._projects_days)

    def _is_same_place(self, path: str, seen: Json) -> bool:
        if not self._store_number or self._store_number != seen["store"] or _lies_behind_dead_link(path):
            return False
        folder = os.path.dirname(path)
        with suppress(OSError):
            if os.stat(folder).st_ino != seen.get("folder") and not has_content(folder):  # A bare mount point.
                return False
        return not self._is_new_store

    def _sighting(self, path: str, earlier: Json | None) -> Json:
        file = list(_identity(os.stat(path)))
        folder = os.stat(os.path.dirname(path)).st_ino
        facts = {"days": self._days, "store": self._store_number, "folder": folder, "file": file}
        if earlier and earlier["file"] == file:
            return earlier | facts
        return {"at": int(self._now), "idleSince": self._source.idle_since(path), **facts}

    def _may_have_moved(self, path: str, seen: Json) -> bool:
        name = os.path.basename(path)
        refuge = str(seen.get("movedTo", ""))
        if refuge and not has_content(refuge):
            return True
        for store in filter(None, (*self._stores, refuge)):
            if (files := self._files_in(store)) is None:
                return True
            names, identities = files
            if tuple(seen["file"]) in identities or any(other.startswith(name) for other in names):
                seen["movedTo"] = store
                return True
        return False

    def _files_in(self, store: str) -> tuple[set[str], set[tuple[int, ...]]] | None:
        """Their names and identities; None if not all could be listed."""
        if store not in self._files:
            problems: list[SkippedStore] = []
            # A scrub's backup outlives the transcript that it is named after.
            paths = [path for path in walk(self._origin, store, ("",), problems) if ".bak-" not in path[-40:]]
            identities = set()
            for path in paths:
                with suppress(OSError):
                    identities.add(_identity(os.stat(path)))
            self._files[store] = None if problems else (set(map(os.path.basename, paths)), identities)
        return self._files[store]


def settle(section: ArchiveSection, home: str, stores: list[str], now: float) -> set[str]:
    """The transcripts that were deleted on purpose. Their copies go at once, if that takes no waiting."""
    ledger = Ledger(section)
    review = Review(ledger, stores, now)
    if review.deleted or ledger.is_changed:
        with suppress(OSError, UnreadableError), open(open_lock(os.path.dirname(section.folder)), "rb") as lock:
            if try_lock(lock.fileno()):
                current = ArchiveSection(section.folder, home)
                current.take_stock()
                review = Review(Ledger(current), stores, now)
                review.apply()
    return review.deleted


def _identity(info: os.stat_result) -> tuple[int, ...]:
    """What a file keeps when it is renamed."""
    return info.st_ino, info.st_size, info.st_mtime_ns


def _nearest_existing(path: str) -> str:
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def _lies_behind_dead_link(path: str) -> bool:
    path = _nearest_existing(path)
    return not os.path.exists(path) or (os.path.islink(path) and not has_content(path))
