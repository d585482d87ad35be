"""Copying one session to its section, without ever giving up something that the section has."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping

from dejavu._base.files import make_private_folder, open_private, replace
from dejavu._base.model import Json, Session
from dejavu._features.archive.compare import differences, is_cut_short, starts_with
from dejavu._sources.archive.access import WRITING, workspace
from dejavu._sources.archive.contents import database_of, gather, transcript_name
from dejavu._sources.archive.packs import DamagedPackError, path_in, read_pack, write_pack
from dejavu._sources.archive.sections import ArchiveEntry, ArchiveSection

#: What became of a session: it has a new pack, its pack holds the same, or its pack holds more than the original.
SAVED = "saved"
SAME = "same"
KEPT = "kept"
#: A scrub edits an original and its copy alike, but leaves these facts in the manifest as they were.
_DERIVED = ("size", "messages", "family")


class Copy:
    """One session to save. `run` touches nothing that another copy does, so copies can run in threads."""

    def __init__(
        self, section: ArchiveSection, session: Session, earlier: ArchiveEntry | None, free_file: str, now: float
    ) -> None:
        self.section = section
        self.session = session
        self.earlier = earlier
        self._now = now
        #: The pack to write: a new one, until it is known that the earlier one can be replaced.
        self.file = free_file
        self.outcome = SAVED
        self.manifest: Json = {}

    def run(self) -> Copy:
        with workspace(os.path.dirname(self.section.folder), WRITING) as work:
            new, files = gather(self.section, self.session, work, self._now)
            new["version"] = self.earlier.version + 1 if self.earlier else 1
            if self.earlier:
                files = self._beside(self.earlier, work, new, files)
            self.manifest = put_pack(self.section, self.file, work, new, files) if self.outcome == SAVED else new
        return self

    def _beside(self, earlier: ArchiveEntry, work: str, new: Json, live: dict[str, str]) -> dict[str, str]:
        """Decide between the earlier copy and the original. Returns the files to pack."""
        old_folder = os.path.join(work, "old")
        new_folder = os.path.join(work, "new")
        # A snapshot, so that what is packed is what was compared.
        files = {name: _snapshot(path, path_in(new_folder, name)) for name, path in live.items()}
        try:
            old = read_pack(self.section.path_of(earlier), old_folder)
        except DamagedPackError:
            if sum(map(os.path.getsize, files.values())) >= earlier.size:  # Or it may be all that is left of more.
                self.file = earlier.file
                new["version"] = earlier.version
            return files
        for fact in ("title", "cwd", "parent"):  # Some agents keep these in a shared file, which no restore writes.
            new["session"][fact] = new["session"][fact] or old["session"].get(fact, "")
        archived = {packed["name"]: path_in(old_folder, packed["name"]) for packed in old["files"]}
        before = archived.pop(transcript_name(old))
        after = files[transcript_name(new)]
        moved = {os.path.basename(name) for name in files} if old["name"] != new["name"] else set()
        for name, path in archived.items():  # Agents clean up side files too.
            is_lost = is_cut_short(files[name], path) if name in files else os.path.basename(name) not in moved
            if is_lost and database_of(name) not in live:
                files[name] = _snapshot(path, path_in(new_folder, name))

        if is_cut_short(after, before):
            lost = True
            gained = False
        elif starts_with(after, before):
            lost = False
            gained = True
        else:
            lost, gained = differences(old_folder, old, new_folder, new)
        if lost:
            self.outcome = SAVED if gained else KEPT
            return files
        self.file = earlier.file
        new["version"] = earlier.version
        archived[transcript_name(old)] = before
        facts = old["session"] | {name: new["session"][name] for name in _DERIVED}
        if (old["name"], facts) == (new["name"], new["session"]) and _are_equal(files, archived):
            self.outcome = SAME
        return files


def put_pack(section: ArchiveSection, file: str, work: str, manifest: Json, files: Mapping[str, str]) -> Json:
    """Write a pack in full, then move it into the section in one step."""
    draft = os.path.join(work, "draft")
    manifest = write_pack(draft, manifest, files)
    make_private_folder(section.packs)
    replace(draft, os.path.join(section.packs, file))
    return manifest


def _snapshot(path: str, target: str) -> str:
    os.close(open_private(target))
    shutil.copyfile(path, target)
    info = os.stat(path)
    os.chmod(target, info.st_mode & 0o777 | 0o600)
    os.utime(target, ns=(info.st_atime_ns, info.st_mtime_ns))
    return target


def _are_equal(files: dict[str, str], others: dict[str, str]) -> bool:
    return files.keys() == others.keys() and all(
        os.path.getsize(path) == os.path.getsize(others[name]) and starts_with(path, others[name])
        for name, path in files.items()
    )
