"""Where each project's folder has been seen, so that it is recognised under a new name.

A renamed folder keeps its inode, but a new folder often gets the inode of one that was just deleted. So a sighting also
holds when an entry of the folder last changed. Nothing can set that time back, and an entry that is as old proves the
folder to be the same. As in `tenure.py`, paths stand as digests.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from dejavu._base.disk import side_bytes
from dejavu._base.environment import Environment
from dejavu._base.files import open_private
from dejavu._base.paths import system_key
from dejavu._base.text.digest import digest

#: Its name holds its format's version. Lines are only added, and the last one for a path says what is there.
_FILE = "sightings-1"
#: Git leaves these alone, while the files of a working tree come and go.
_LASTING = (".git/description", ".git/hooks", ".git/info")
_MOST_ENTRIES = 50
#: A folder's device and inode, and that time in nanoseconds.
Sighting = tuple[str, int]


class Sightings:
    def __init__(self, env: Environment) -> None:
        self._path = _file_path(env)
        #: By `name_for` a path.
        self._seen = dict(_parsed(side_bytes(self._path).split(b"\n")))

    def note(self, folder: str, known_as: str = "") -> None:
        """That the folder is at its path, or was at the path `known_as`."""
        name = name_for(known_as or folder)
        identity = _identity_of(folder)
        if not identity or self._shows(name, folder, identity):
            return
        if (changed := max(_change_times(folder), default=0)) <= 0:
            return
        self._seen[name] = (identity, changed)
        try:
            with open(open_private(self._path, os.O_WRONLY | os.O_APPEND), "ab") as file:
                file.write(f"\n{name} {identity} {changed}".encode())
        except OSError:  # Then a rename goes unnoticed.
            pass

    def other_names_of(self, folder: str) -> set[str]:
        """The paths, as `name_for` gives them, at which it was the last to be seen."""
        identity = _identity_of(folder)
        names = {name for name, (seen, _) in self._seen.items() if seen == identity} - {name_for(folder)}
        return {name for name in names if self._shows(name, folder, identity)}

    def has_seen(self, path: str) -> bool:
        return name_for(path) in self._seen

    def find(self, former: str, among: Iterable[str]) -> str:
        """The folder that was at that path; "" if it is none of these."""
        return next((it for it in among if self._shows(name_for(former), it, _identity_of(it))), "")

    def _shows(self, name: str, folder: str, identity: str) -> bool:
        return name in self._seen and _is_of(self._seen[name], folder, identity)


def displaced(env: Environment, folder: str) -> Iterator[tuple[str, Sighting]]:
    """The folder's path, or one above it, with each other folder that was seen there; the latest first.

    Every card asks, so only the lines of those paths are parsed.
    """
    lines = side_bytes(_file_path(env))
    while lines and (above := os.path.dirname(folder)) != folder:
        start = f"{name_for(folder)} ".encode()
        own = [start + rest.partition(b"\n")[0] for rest in lines.split(b"\n" + start)[1:]]
        identity = _identity_of(folder) if own else ""
        yield from ((folder, seen) for _, seen in _parsed(reversed(own)) if identity not in ("", seen[0]))
        folder = above


def is_sighting_of(seen: Sighting, folder: str) -> bool:
    return _is_of(seen, folder, _identity_of(folder))


def _is_of(seen: Sighting, folder: str, identity: str) -> bool:
    return seen[0] == identity and any(time <= seen[1] for time in _change_times(folder))


def _file_path(env: Environment) -> str:
    return os.path.join(env.state_folder, "repositories", _FILE)


def _parsed(lines: Iterable[bytes]) -> Iterator[tuple[str, Sighting]]:
    words = (line.decode("ascii", "replace").split() for line in lines)
    return ((it[0], (it[1], int(it[2]))) for it in words if len(it) == 3 and it[2].isdecimal())


def name_for(path: str) -> str:
    return digest(ascii(system_key(path)))


def gone_above(folder: str) -> list[str]:
    """The folder and those above it, as far as they do not exist. The highest comes first."""
    gone: list[str] = []
    while os.path.isabs(folder) and folder not in gone and not os.path.exists(folder):
        gone.insert(0, folder)
        folder = os.path.dirname(folder)
    return gone


def _identity_of(folder: str) -> str:
    """Some file systems have no inodes."""
    try:
        info = os.stat(folder)
    except (OSError, ValueError):
        return ""
    return f"{info.st_dev}:{info.st_ino}" if info.st_ino and os.path.isdir(folder) else ""


def _change_times(folder: str) -> Iterator[int]:
    for name in _entries(folder):
        try:
            yield os.lstat(os.path.join(folder, name)).st_ctime_ns
        except OSError:
            continue


def _entries(folder: str) -> Iterator[str]:
    yield from _LASTING
    try:
        with os.scandir(folder) as entries:
            yield from (entry.name for entry, _ in zip(entries, range(_MOST_ENTRIES), strict=False))
    except OSError:
        return
