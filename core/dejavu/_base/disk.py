"""Looking at files and folders that are not ours: listing them, reading them, and noticing a change."""

from __future__ import annotations

import os
import stat
from io import BufferedReader

from dejavu._base.errors import UnreadableError


def stamp_of(info: os.stat_result) -> int:
    return hash((info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino))


def stamp_files(*paths: str) -> int:
    """A number that changes when any of the files is written, replaced, created or removed."""
    stamps = []
    for path in paths:
        try:
            stamps.append(stamp_of(os.stat(path)))
        except OSError:
            stamps.append(0)
    return stamps[0] if len(stamps) == 1 else hash(tuple(stamps))


def files_below(*paths: str) -> list[str]:
    """The regular files at or below the paths, sorted. Links among them are not followed."""
    found = [path for path in paths if os.path.isfile(path)]
    for path in filter(os.path.isdir, paths):
        found += [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names]
    return sorted(path for path in found if os.path.isfile(path) and not os.path.islink(path))


def subfolders(folder: str) -> list[str]:
    """The names of the folders in a folder, sorted; none if it cannot be listed."""
    try:
        return sorted(entry.name for entry in os.scandir(folder) if entry.is_dir())
    except OSError:
        return []


def names_in(folder: str, ending: str) -> list[str]:
    """The names in a folder with that ending, sorted; none if it cannot be listed."""
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(ending))
    except OSError:
        return []


def has_content(folder: str) -> bool:
    """False for a folder that is missing, unreadable or empty."""
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is not None
    except OSError:  # A variable can name a database.
        return os.path.isfile(folder)


def open_regular(path: str) -> BufferedReader:
    if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a FIFO would hang.
        raise UnreadableError("not a regular file")
    return open(path, "rb")


def read_file(path: str, limit: int = -1) -> bytes:
    """A regular file's bytes, or its first ones."""
    with open_regular(path) as file:
        return file.read(limit)


def side_bytes(path: str, limit: int = -1) -> bytes:
    """As `read_file`, for a file that a session can do without: empty if it cannot be read."""
    try:
        return read_file(path, limit)
    except (OSError, UnreadableError):
        return b""
