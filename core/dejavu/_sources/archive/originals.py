"""How an entry names its original, and which originals are gone."""

from __future__ import annotations

import os

from dejavu._base.errors import UnreadableError
from dejavu._sources import SOURCES
from dejavu._sources.archive.sections import FILES, ArchiveEntry, ArchiveSection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dejavu._base.results import SkippedStore


def name_of(locator: str, base: str) -> str:
    """A file's path below the base, or the `#<id>` of a session in a database."""
    if locator.startswith(prefix := base.rstrip(os.sep) + os.sep):
        return locator[len(prefix) :].replace(os.sep, "/")
    return "#" + locator.rpartition("#")[2]


def orphans(section: ArchiveSection) -> list[ArchiveEntry]:
    """The fullest copy of each session that has no original. Raises if the store is there but cannot be listed."""
    entries = [entry for entry in section.entries.values() if entry.name]
    base = section.base
    listed = _listed(section) if any(entry.kind != FILES for entry in entries) else set()
    alive = {
        entry.session_key
        for entry in entries
        if (_has_content(os.path.join(base, entry.name)) if entry.kind == FILES else entry.name in listed)
    }
    gone = sorted((entry for entry in entries if entry.session_key not in alive), key=lambda entry: entry.fullness)
    return list({entry.session_key: entry for entry in gone}.values())


def sessions_gone(section: ArchiveSection) -> set[tuple[str, str]]:
    try:
        return {entry.session_key for entry in orphans(section)}
    except (OSError, UnreadableError):  # A store that cannot be listed has not been emptied.
        return set()


def _listed(section: ArchiveSection) -> set[str]:
    origin = section.origin
    if not _has_content(origin.path) and not os.path.isdir(origin.path):
        return set()
    problems: list[SkippedStore] = []
    locators = SOURCES[section.source].list_sessions(origin, problems)
    if problems:
        raise UnreadableError(problems[0]["error"])
    return {name_of(locator, section.base) for locator in locators}


def _has_content(path: str) -> bool:
    try:
        return os.stat(path).st_size > 0
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:  # What we may not look at has not been deleted.
        return True
