"""Which of a section's copies were made unasked. Any copy that its ledger does not name was saved by hand."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

from dejavu._base.disk import read_file
from dejavu._base.errors import UnreadableError
from dejavu._base.files import write_private
from dejavu._base.model import Json
from dejavu._sources.archive.sections import ArchiveEntry, ArchiveSection
from dejavu._sources.base import MALFORMED

_FORMAT = 1
_NUMBERS_IN_SIGHTING = ("at", "idleSince", "days", "store")


class Ledger:
    """Transcripts go by their names in the packs. A damaged ledger counts as empty, which deletes nothing."""

    def __init__(self, section: ArchiveSection) -> None:
        self.section = section
        self.path = os.path.join(section.folder, "automatic.json")
        #: Each transcript that was copied unasked, with its session's main transcript.
        self.copies: dict[str, str] = {}
        #: How each of those was last seen, for as long as its loss could still be the user's doing.
        self.sightings: dict[str, Json] = {}
        #: A few of the store's transcripts, by which it is known again.
        self.witnesses: list[str] = []
        #: The sessions that `archive forget` took out, by `key_of`.
        self.forgotten: set[str] = set()
        #: Why it must be left as it is.
        self.problem = ""
        self._load()
        self._written = self._text()

    def _load(self) -> None:
        try:
            saved = json.loads(read_file(self.path))
            if saved["format"] > _FORMAT:
                self.problem = f"{self.path} was written by a newer dejavu"
                return
            copies = {name: str(main) for name, main in saved["copies"].items()}
            sightings = {name: seen for name, seen in saved["sightings"].items() if _is_sighting(seen)}
            self.forgotten = set(map(str, saved["forgotten"]))
            self.witnesses = list(map(str, saved.get("witnesses", ())))
            self.copies = copies
            self.sightings = sightings
        except (FileNotFoundError, NotADirectoryError, *MALFORMED):
            pass
        except (OSError, UnreadableError):
            self.problem = f"{self.path} cannot be read"

    def _text(self) -> str:
        fields = {"copies": self.copies, "sightings": self.sightings, "forgotten": sorted(self.forgotten)}
        return json.dumps({"format": _FORMAT, **fields, "witnesses": self.witnesses})

    @property
    def is_changed(self) -> bool:
        return self._text() != self._written

    def write(self) -> None:
        """Hold the archive's lock, since before the ledger was read."""
        if self.is_changed and not self.problem:
            write_private(self.path, (text := self._text()).encode())
            self._written = text

    def make_stay(self, keys: Iterable[str]) -> None:
        """From now on these sessions count as saved by hand."""
        wanted = set(keys)
        self.forgotten -= wanted
        for entry in self.section.entries.values():
            if key_of_entry(entry) in wanted:
                self.copies.pop(entry.name, None)

    def drop_unused(self) -> None:
        held = {entry.name for entry in self.section.entries.values()}
        self.copies = {name: main for name, main in self.copies.items() if name in held}
        used = {*self.copies, *self.copies.values()}
        self.sightings = {name: seen for name, seen in self.sightings.items() if name in used}


def key_of(session_id: str, part: str, name: str) -> str:
    """It stays the same when a transcript moves, if the session has an id."""
    return "/".join(filter(None, (session_id, part))) if session_id else name


def key_of_entry(entry: ArchiveEntry) -> str:
    return key_of(entry.id, entry.part, entry.name)


def _is_sighting(seen: Json) -> bool:
    numbers = [*seen["file"], *(seen[name] for name in _NUMBERS_IN_SIGHTING)]
    return all(isinstance(number, (int, float)) for number in numbers)
