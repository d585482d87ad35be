"""A file's next version, written in full beside it and then put in its place in one step."""

from __future__ import annotations

import hashlib
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress

from dejavu._base.disk import stamp_of
from dejavu._base.files import open_private, remove_if_present
from dejavu._features.scrub.edits import changed_since

#: No agent takes a file with this ending for a session. The next scrub removes one that a kill left behind.
DRAFT_ENDING = ".dejavu-draft"


class Draft:
    """Use it in a `with` block, which removes it unless it was put in place."""

    def __init__(self, target: str) -> None:
        self.target = os.path.realpath(target)  # A link stays a link.
        self.path = self.target + DRAFT_ENDING
        self.size = 0
        self.sha256 = ""

    def __enter__(self) -> Draft:
        remove_if_present(self.path)
        os.close(open_private(self.path, os.O_WRONLY | os.O_EXCL))
        return self

    def __exit__(self, *_: object) -> None:
        remove_if_present(self.path)

    def write(self, chunks: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        with open(self.path, "r+b") as file:
            for chunk in chunks:
                file.write(chunk)
                digest.update(chunk)
            file.flush()
            os.fsync(file.fileno())
            self.size = file.tell()
            self.sha256 = digest.hexdigest()

    def publish(self) -> None:
        """As a new, private file."""
        if os.path.lexists(self.target):
            raise FileExistsError(f"{self.target} exists")
        os.rename(self.path, self.target)
        _sync_folder(self.target)

    def replace(self, stamp: int) -> int:
        """Over the target, unless that is no longer the version that `stamp` names.

        Returns the stamp of the old version, which losing a name changes for any other names that it has.
        """
        with open(self.target, "rb") as old:
            info = os.fstat(old.fileno())
            _take_over(self.path, info)
            if stamp_of(os.stat(self.target)) != stamp:
                raise changed_since(self.target)
            if sys.platform == "win32":
                old.close()
            os.replace(self.path, self.target)
            if not old.closed:
                old.seek(info.st_size)
                if late := old.read():  # The agent appended between the check and the rename.
                    with open(self.target, "ab") as new:
                        new.write(late)
                else:
                    stamp = stamp_of(os.fstat(old.fileno()))
        _sync_folder(self.target)
        return stamp


class Replacer:
    """Replaces several files, of which some may be names (hard links) of one."""

    def __init__(self) -> None:
        #: The stamps that our own renames gave to files with other names, by the stamp that each had before.
        self._restamped: dict[int, int] = {}

    def replace(self, draft: Draft, stamp: int) -> None:
        self._restamped[stamp] = draft.replace(self._restamped.get(stamp, stamp))


def _take_over(path: str, info: os.stat_result) -> None:
    """The time stays too: agents list sessions, and choose the one to continue, by it."""
    own = os.stat(path)
    if sys.platform != "win32" and (own.st_uid, own.st_gid) != (info.st_uid, info.st_gid):
        try:
            os.chown(path, info.st_uid, info.st_gid)
        except PermissionError:
            if own.st_uid != info.st_uid:
                raise
    os.utime(path, ns=(info.st_atime_ns, info.st_mtime_ns))
    os.chmod(path, stat.S_IMODE(info.st_mode))


def _sync_folder(path: str) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot.
        descriptor = os.open(os.path.dirname(path), os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
