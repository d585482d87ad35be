"""`archive status` and `archive forget`."""

from __future__ import annotations

import os
from collections import Counter

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError, reason
from dejavu._base.files import remove_if_present
from dejavu._base.results import omit_empty
from dejavu._features.archive.naming import named, without_excluded
from dejavu._features.archive.results import ArchiveStatus, CopyReference, ForgetReport, SectionStatus
from dejavu._index.purge import index_paths, purge_index
from dejavu._sources import SOURCES
from dejavu._sources.archive.access import ArchiveWriter, sections_to_read
from dejavu._sources.archive.entries import ArchivedCopy, copies_in, subagents_of
from dejavu._sources.archive.ledger import Ledger, key_of_entry
from dejavu._sources.archive.originals import sessions_gone
from dejavu._sources.archive.packs import FORMAT
from dejavu._sources.archive.sections import FILES, ArchiveEntry, ArchiveSection
from dejavu._sources.discovery import homes


def status(env: Environment, sources: list[str], verify: bool = False) -> ArchiveStatus:
    """Creates no archive. Without `verify`, only the packs that changed since they were written are opened."""
    folder = env.archive_folder
    sections = without_excluded(env, sections_to_read(env, sources, verify))
    stores = [_store_status(env, section) for section in sections if section.entries]
    copies = copies_in(sections)
    sound = [copy for copy in copies if not copy.entry.problem]
    counts = Counter((held.section, held.entry.session_key) for held in sound)
    kept = [held for held in sound if held.entry.is_fuller or counts[held.section, held.entry.session_key] > 1]
    result: ArchiveStatus = {
        "path": folder,
        "exists": os.path.isdir(folder),
        "formatVersion": FORMAT,
        "sessions": sum(store["sessions"] for store in stores),
        "archivedOnly": sum(store["archivedOnly"] for store in stores),
        "bytes": sum(store["bytes"] for store in stores),
        "originalBytes": sum(store["originalBytes"] for store in stores),
        "savedAt": max((copy.entry.saved_at for copy in copies), default=""),
        "stores": stores,
        "kept": [_described(env, held) for held in kept],
        "damaged": [{**_described(env, copy), "error": copy.entry.problem} for copy in copies if copy.entry.problem],
    }
    return omit_empty(result, "savedAt")


def _store_status(env: Environment, section: ArchiveSection) -> SectionStatus:
    entries = section.entries.values()
    origin = section.origin.path if section.store else ""
    home = next((home for home in homes(env) if home.holds(origin)), None)
    result: SectionStatus = {
        "source": section.source,
        "path": origin or section.folder,
        "home": home.label if home else "",
        "sessions": len({entry.session_key for entry in entries}),
        "archivedOnly": 0 if home and home.missing else len(sessions_gone(section)),
        "bytes": sum(entry.stored for entry in entries),
        "originalBytes": sum(entry.size for entry in entries),
        "restorable": any(entry.kind == FILES for entry in entries),
    }
    return omit_empty(result, "home")


def _described(env: Environment, copy: ArchivedCopy) -> CopyReference:
    address = copy.session(env).address
    return omit_empty(CopyReference(source=copy.section.source, path=copy.path, address=address), "address")


def forget(env: Environment, name: str) -> ForgetReport:
    """Delete every copy of a session and of its subagents, or the one pack that a path names. Originals stay."""
    if not os.path.isdir(env.archive_folder):
        raise DejavuError(f"the archive has no session named {name}")
    with ArchiveWriter(env) as archive:
        copies = named(env, archive.sections(), name)
        section, entry = first = copies[0]
        has_original = bool(entry.name) and entry.session_key not in sessions_gone(section)
        has_other = any(
            held.session_key == entry.session_key and held is not entry for held in section.entries.values()
        )
        if len(copies) > 1 or not has_other:
            copies += [subagent for copy in copies for subagent in subagents_of(copy)]
        doomed = {copy.path: copy for copy in copies}
        for path, copy in doomed.items():
            remove_if_present(path)
            del copy.section.entries[copy.entry.file]
        for changed in {copy.section for copy in copies}:
            changed.write_catalog()
            _keep_forgotten(env, changed, [copy.entry for copy in copies if copy.section is changed])
    if not has_original:
        for index in index_paths(env):
            purge_index(env, index, [], doomed)
    return {**_described(env, first), "forgotten": list(doomed), "hasOriginal": has_original}


def _keep_forgotten(env: Environment, section: ArchiveSection, entries: list[ArchiveEntry]) -> None:
    """See that no automatic run copies them again. None would copy a state that a later version has followed."""
    if not SOURCES[section.source].cleans_up:
        return
    ledger = Ledger(section)
    for entry in entries:
        others = (held for held in section.entries.values() if held.session_key == entry.session_key)
        if entry.name and all(held.version <= entry.version for held in others):
            ledger.forgotten.add(key_of_entry(entry))
    ledger.drop_unused()
    try:
        ledger.write()
    except OSError as error:
        env.warn(f"it may be archived again automatically, since {ledger.path} cannot be written: {reason(error)}")
