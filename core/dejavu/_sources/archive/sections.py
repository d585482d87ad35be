"""A section of the archive holds the packs of one store, and a catalog that is only a cache of their manifests."""

from __future__ import annotations

import marshal
import os
from collections.abc import Iterable

import stringzilla as sz

from dejavu._base.disk import side_bytes, stamp_files, stamp_of
from dejavu._base.errors import UnreadableError, reason
from dejavu._base.files import write_private
from dejavu._base.model import Json, Store
from dejavu._base.paths import with_tilde
from dejavu._sources import SOURCES
from dejavu._sources.database import stamp_values
from dejavu._sources.files import walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dejavu._base.results import SkippedStore

PACK_ENDING = ".tar.zst"
#: A pack's kind: the agent's own files, or a readable copy of a session that is rows of a database.
FILES = "files"
EVENTS = "events"
_CATALOG_VERSION = b"dejavu catalog 1"
#: The ending is its format.
_DELETED = "deleted.1"


class ArchiveEntry:
    """What the catalog knows of one pack."""

    __slots__ = (
        "file", "file_stamp", "stored", "problem", "name", "kind", "id", "part", "parent", "messages", "size",
        "saved_at", "version", "seen", "is_fuller",
    )  # fmt: skip

    def __init__(self, file: str) -> None:
        #: The pack's name, stamp and bytes, and why it cannot be opened.
        self.file = file
        self.file_stamp = 0
        self.stored = 0
        self.problem = ""
        #: The transcript's path below the section's `base`, or for `EVENTS` the session's locator within its store.
        self.name = self.kind = ""
        self.id = self.part = self.parent = self.saved_at = ""
        self.messages = self.size = 0
        #: Rises when an original that has lost something is saved beside its earlier copy.
        self.version = 1
        #: The state of the original when a save last compared the two, and whether this copy then held more.
        self.seen = 0
        self.is_fuller = False

    def describe(self, manifest: Json) -> None:
        facts = manifest["session"]
        self.name = manifest["name"]
        self.kind = manifest["kind"]
        self.saved_at = manifest["savedAt"]
        self.id, self.part, self.parent = (str(facts.get(name, "")) for name in ("id", "part", "parent"))
        self.messages = facts.get("messages", 0)
        self.size = sum(packed["size"] for packed in manifest["files"])
        self.version = manifest.get("version", 1)
        self.seen = manifest.get("seen", 0)
        self.problem = ""
        self.is_fuller = False

    @property
    def session_key(self) -> tuple[str, str]:
        """The same for every copy of one session."""
        return (self.id, self.part) if self.id else ("", self.name or self.file)

    @property
    def fullness(self) -> tuple[bool, int, int, int]:
        return not self.problem, self.messages, self.size, self.version


class ArchiveSection:
    def __init__(self, folder: str, home: str) -> None:
        self.folder = folder
        self._home = home
        self.source = os.path.basename(folder).partition("-")[0]
        self.packs = os.path.join(folder, "sessions")
        self.catalog = os.path.join(folder, "catalog")
        #: The store's path, as `portable` gives it; "" while no pack could be read.
        self.store = ""
        #: The folders that held the originals, below `base`.
        self.watched: list[str] = []
        self._listed_stamp: int | None = None
        self._rows = marshal.dumps([])
        self._entries: dict[str, ArchiveEntry] | None = None
        self._load()

    @classmethod
    def of(cls, archive: str, store: Store, home: str) -> ArchiveSection:
        import hashlib

        path = portable(store.path, home)
        digest = hashlib.sha256(path.encode("utf-8", "surrogatepass")).hexdigest()
        section = cls(os.path.join(archive, f"{store.source}-{digest[:12]}"), home)
        section.store = path
        return section

    @property
    def origin(self) -> Store:
        return Store(self.source, on_this_machine(self.store, self._home))

    @property
    def base(self) -> str:
        """The folder that the names in packs start from."""
        return os.path.dirname(self.origin.path)

    @property
    def entries(self) -> dict[str, ArchiveEntry]:
        """By file."""
        if self._entries is None:
            self._entries = {row[0]: _entry_from(row) for row in marshal.loads(self._rows)}
        return self._entries

    @property
    def is_listed(self) -> bool:
        """Whether no pack has come or gone since the catalog was written."""
        return self._listed_stamp == stamp_files(self.packs)

    def path_of(self, entry: ArchiveEntry) -> str:
        return self.packs + os.sep + entry.file

    def _load(self) -> None:
        try:
            with open(self.catalog, "rb") as file:
                checksum = file.read(8)
                data = file.read()
            if checksum == _checksum(data):
                self.store, self._listed_stamp, self.watched, self._rows = marshal.loads(data)
        except (OSError, ValueError, EOFError):  # The last two: another Python wrote it.
            pass

    def write_catalog(self, is_complete: bool = True) -> None:
        """Hold the archive's lock. It is not complete while packs are still being written."""
        entries = self.entries.values()
        self.watched = sorted({entry.name.rpartition("/")[0] for entry in entries if entry.kind == FILES})
        self._listed_stamp = stamp_files(self.packs) if is_complete else None
        rows = marshal.dumps([tuple(getattr(entry, name) for name in ArchiveEntry.__slots__) for entry in entries])
        data = marshal.dumps((self.store, self._listed_stamp, self.watched, rows))
        try:
            write_private(self.catalog, _checksum(data) + data)
        except OSError:  # A full disk must not stop reading, or forgetting to make room.
            pass

    def take_stock(self, verify: bool = False) -> bool:
        """Bring the entries in line with the packs, opening those that changed, or all. Says if anything was new."""
        entries = self.entries
        changed = not self.is_listed
        problems: list[SkippedStore] = []
        found = walk(self.origin, self.packs, (PACK_ENDING,), problems)
        if problems:
            raise UnreadableError(f"cannot read {problems[0]['path']}: {problems[0]['error']}")
        found = {path[len(self.packs) + 1 :]: stamp for path, stamp in found.items()}
        for file in entries.keys() - found.keys():
            del entries[file]
        for file, stamp in found.items():
            entry = entries.get(file) or entries.setdefault(file, ArchiveEntry(file))
            is_known = entry.file_stamp == stamp
            if verify or not is_known:
                entry.file_stamp = stamp
                changed = True
                self._examine(entry, is_known)
        return changed

    def _examine(self, entry: ArchiveEntry, is_known: bool) -> None:
        from dejavu._sources.archive.packs import NewerPackError, read_pack

        try:
            entry.stored = os.path.getsize(self.path_of(entry))
            manifest = read_pack(self.path_of(entry))
        except (OSError, UnreadableError) as error:
            entry.problem = reason(error)
            if isinstance(error, NewerPackError):
                entry.name = entry.id = ""  # It stands for no session, so no save replaces it.
            elif isinstance(error, OSError):
                entry.file_stamp = 0  # That may pass.
            return
        if entry.problem or not is_known:
            entry.describe(manifest)
        self.store = self.store or manifest["store"]

    def record(self, file: str, manifest: Json) -> ArchiveEntry:
        """Note a pack that was just written."""
        entry = self.entries[file] = ArchiveEntry(file)
        info = os.stat(self.path_of(entry))
        entry.file_stamp = stamp_of(info)
        entry.stored = info.st_size
        entry.describe(manifest)
        return entry


def section_folders(archive: str, sources: Iterable[str] = SOURCES) -> list[str]:
    try:
        names = sorted(os.listdir(archive))
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [os.path.join(archive, name) for source in sources for name in names if name.startswith(source + "-")]


def deleted_ids(archive: str, source: str) -> set[str]:
    """The sessions that are known to have been deleted on purpose."""
    try:
        return {name for folder in section_folders(archive, [source]) for name in _deleted_in(folder)}
    except OSError:
        return set()


def note_deleted(folder: str, ids: set[str]) -> None:
    """Hold the archive's lock."""
    lines = "".join(f"{name}\n" for name in sorted(ids.union(_deleted_in(folder))) if name)
    write_private(os.path.join(folder, _DELETED), lines.encode("utf-8", "replace"))


def _deleted_in(folder: str) -> list[str]:
    return side_bytes(os.path.join(folder, _DELETED)).decode("utf-8", "replace").splitlines()


def portable(path: str, home: str) -> str:
    """With `~` for home and forward slashes, so that an archive can move to another machine."""
    return with_tilde(path, home).replace(os.sep, "/")


def on_this_machine(path: str, home: str) -> str:
    return os.path.normpath(home + path[1:] if path.startswith("~") else path)


def state_of(stamp: int, title: str) -> int:
    """Of an original. Some agents keep titles outside the transcript, where its stamp does not see them."""
    return stamp_values(stamp, title)


def _checksum(data: bytes) -> bytes:
    return int(sz.hash(data) ^ sz.hash(_CATALOG_VERSION)).to_bytes(8)


def _entry_from(row: tuple[Any, ...]) -> ArchiveEntry:
    it = ArchiveEntry.__new__(ArchiveEntry)
    (
        it.file, it.file_stamp, it.stored, it.problem, it.name, it.kind, it.id, it.part, it.parent, it.messages,
        it.size, it.saved_at, it.version, it.seen, it.is_fuller,
    ) = row  # fmt: skip
    return it
