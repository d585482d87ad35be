"""The archive has one writer at a time, and a folder in which packs are drafted and unpacked."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import make_private_folder, open_private, try_lock
from dejavu._sources import SOURCES
from dejavu._sources.archive.sections import ArchiveSection, section_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tempfile import TemporaryDirectory


_WAIT_SECONDS = 600
_POLL_SECONDS = 0.05
#: Readers take no lock, so only age shows that one was killed.
_ABANDONED_SECONDS = 3600
_AMPLE_BYTES = 4 << 30
WRITING = "write-"
READING = "read-"


class ArchiveBusyError(DejavuError):
    pass


def open_lock(archive: str) -> int:
    return open_private(os.path.join(archive, "lock"))


def work_folder(archive: str) -> str:
    return os.path.join(archive, "work")


def workspace(archive: str, purpose: str) -> TemporaryDirectory[str]:
    """Inside the archive, where a scrub looks and a draft can be renamed into place."""
    from shutil import disk_usage
    from tempfile import TemporaryDirectory, gettempdir

    try:
        make_private_folder(folder := work_folder(archive))
        room = disk_usage(folder).free
        if purpose == WRITING or room > _AMPLE_BYTES or room >= disk_usage(gettempdir()).free:
            return TemporaryDirectory(prefix=purpose, dir=folder, ignore_cleanup_errors=True)
    except OSError:
        if purpose == WRITING:
            raise
    return TemporaryDirectory(prefix="dejavu-", ignore_cleanup_errors=True)  # A full or read-only archive still opens.


class ArchiveWriter:
    """`with ArchiveWriter(env) as archive`: the lock is held, and what killed processes left is cleared away."""

    def __init__(self, env: Environment, wait_seconds: float | None = None) -> None:
        self._env = env
        self._wait_seconds = wait_seconds or _WAIT_SECONDS
        self.folder = env.archive_folder

    def __enter__(self) -> ArchiveWriter:
        try:
            self._descriptor = open_lock(self.folder)
        except OSError as error:
            raise self._worded(error) from error
        try:
            deadline = time.monotonic() + self._wait_seconds
            while not try_lock(self._descriptor):
                if time.monotonic() > deadline:
                    raise ArchiveBusyError(f"another dejavu is still writing {self.folder}; try again later")
                self._env.report("Waiting for another dejavu to finish with the archive", 0, 0)
                time.sleep(_POLL_SECONDS)
            self.clear_workspaces(_ABANDONED_SECONDS)
        except BaseException:
            os.close(self._descriptor)
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        os.close(self._descriptor)
        if isinstance(error, OSError):
            raise self._worded(error) from error

    def _worded(self, error: OSError) -> DejavuError:
        return DejavuError(f"cannot write the archive {self.folder}: {reason(error)}. What it held is intact")

    def sections(self, sources: Iterable[str] = SOURCES, verify: bool = False) -> list[ArchiveSection]:
        sections = [ArchiveSection(folder, self._env.home) for folder in section_folders(self.folder, sources)]
        for section in sections:
            if section.take_stock(verify):
                section.write_catalog()
        return sections

    def clear_workspaces(self, reading_seconds: float) -> None:
        try:
            for left in list(os.scandir(work_folder(self.folder))):
                if left.name.startswith(WRITING) or abs(time.time() - left.stat().st_mtime) >= reading_seconds:
                    import shutil

                    shutil.rmtree(left.path, ignore_errors=True)
        except FileNotFoundError:
            pass


def section_to_read(folder: str, home: str, check_packs: bool = False, verify: bool = False) -> ArchiveSection:
    """As up to date as can be without waiting. A writer that is at work will write the catalog itself."""
    section = ArchiveSection(folder, home)
    if section.is_listed and not check_packs:
        return section
    try:
        descriptor = open_lock(os.path.dirname(folder))
    except OSError:  # A read-only archive.
        section.take_stock(verify)
        return section
    try:
        is_ours = try_lock(descriptor)
        section = ArchiveSection(folder, home)
        if (is_ours or check_packs) and section.take_stock(verify) and is_ours:
            section.write_catalog()
    finally:
        os.close(descriptor)
    return section


def sections_to_read(env: Environment, sources: Iterable[str] = SOURCES, verify: bool = False) -> list[ArchiveSection]:
    folders = section_folders(env.archive_folder, sources)
    return [section_to_read(folder, env.home, check_packs=True, verify=verify) for folder in folders]
